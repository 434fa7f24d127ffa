from contextlib import closing

from cutline_common.index import open_index
from cutline_common.messages import Job, Task
from cutline_fetcher.archives import Archives
from cutline_fetcher.tasks import chore
from tests.archives import making
from tests.support.commands import cutline
from tests.support.notes import claims, finish, start_job


def test_a_cancelled_job_leaves_no_working_copies(tmp_path):
    path = str(making.write(tmp_path, "whole", [making.page("p", "a.jpg"), making.image("a.jpg", b"A")]))
    with open_index(str(tmp_path / "index"), create=True) as index:
        ledger, job = start_job(index.folder, Job(sources=(path,)), [chore("archive", path, path)])
        with closing(ledger):
            scan = next(claims(ledger))
            archives = Archives(job, ledger.notes(job.id), index.blobs, index)
            finish(ledger, scan, archives.run(Task.model_validate_json(scan.message)))
        assert list(index.blobs.keys("incoming"))
        cutline("cancel", job.id, "--index", index.folder)
        assert list(index.blobs.keys("incoming")) == []
