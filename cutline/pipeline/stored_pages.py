"""The source of a rescore: the index's own pages, which pass through the later stages again."""

from cutline_common.batches import batched
from cutline_common.index import PictureIndex, page_id
from cutline_common.ledger.notes import Notes
from cutline_common.messages import Fetched, Task

ALL, ONE = KINDS = ("stored pages", "stored page")
SEED = Task(key=ALL, kind=ALL, url="the index", source="the index", is_page=False)


def read(task: Task, index: PictureIndex, notes: Notes) -> Fetched:
    if task.kind == ONE:
        return Fetched(page=index.page_by_id(task.key))
    tasks = (Task(key=page_id(page), kind=ONE, url=page.url, source=task.source) for page in index.pages())
    for batch in batched(tasks, 1000):
        notes.add(batch)
    return Fetched()
