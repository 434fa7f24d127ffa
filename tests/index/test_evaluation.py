import json

import pytest
from click.testing import CliRunner

from cutline.commands.evaluate_search import command
from cutline.search_evaluation import read_questions
from cutline_common.errors import InputError
from tests.support.sites import write_site


def test_captions_find_the_picture_where_whole_pages_find_only_its_page(tmp_path):
    (tmp_path / "site").mkdir()
    write_site(tmp_path / "site", pages=2, images_per_page=4)
    lines = [{"query": query, "relevant": ["site/images/3.jpg"]} for query in ("plate3", "unicorn")]
    (tmp_path / "queries.jsonl").write_text("\r\n\r\n".join(map(json.dumps, lines)), encoding="utf-16")
    result = json.loads(CliRunner().invoke(command, [str(tmp_path), "--json"], catch_exceptions=False).stdout)
    assert result["captions"]["mrr"] == 0.5
    assert result["whole_pages"] == {"mrr": 0.125, "precision": 0.125, "page_precision": 0.5}
    assert result["mistakes"] == [{"query": "unicorn", "rank": None}]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "has no queries"),
        ("\nquery,relevant", "line 2: each line must be one JSON object"),
        ('{"query": "x"}', "line 1: relevant"),
        ('{"query": "x", "relevant": ["lost.jpg"]}', "line 1: .*lost.jpg"),
    ],
)
def test_a_bad_query_file_is_refused_with_its_line(tmp_path, text, cause):
    (tmp_path / "queries.jsonl").write_text(text)
    with pytest.raises(InputError, match=cause):
        read_questions(tmp_path / "queries.jsonl")
