import csv
import io

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cutline_common.errors import InputError
from cutline_common.tables import read_columns, read_rows

COLUMNS = {"file": ("file name",), "label": ()}


def saved(folder, content):
    path = folder / "table.csv"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


@pytest.mark.parametrize(
    "content",
    [
        'file,label\n"é, 1.jpg",photo\n',
        "\ufeffLabel;File Name\r\nphoto;é, 1.jpg\r\n;\r\n",
        "file\tlabel\ré, 1.jpg\t photo ".encode("utf-16"),
        "sep=|\nMy labels, spring\n\nFILE | LABEL | note\n# checked\né, 1.jpg | photo\nFILE | LABEL | note",
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(tmp_path, content):
    rows = read_columns(saved(tmp_path, content), COLUMNS, {"source": ()})
    assert [row.cells for row in rows] == [{"file": "é, 1.jpg", "label": "photo", "source": ""}]


def test_no_header_is_none(tmp_path):
    assert read_columns(saved(tmp_path, "a.jpg,photo\n"), COLUMNS) is None


def test_rows_keep_their_line_numbers(tmp_path):
    rows = read_rows(saved(tmp_path, '# note\na\t"two\nlines"\n\nb\tsky, sea\n'))
    assert rows == [(2, ("a", "two\nlines")), (5, ("b", "sky, sea"))]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("a\né".encode("cp1252"), "line 2: this is not UTF-8"),
        (b"P\0K", "not UTF-8"),
        ('a,b\n"c,d\ne,f\n', "line 2.*quotation mark"),
    ],
)
def test_what_cannot_be_read_is_refused_with_the_cause(tmp_path, content, cause):
    with pytest.raises(InputError, match=cause):
        read_rows(saved(tmp_path, content))


@settings(max_examples=60)
@given(
    st.lists(st.tuples(*[st.text('aé,;|\t" ').map(lambda text: f"x{text}x")] * 2)), st.sampled_from(",;\t|")
)
def test_whatever_a_spreadsheet_writes_is_read_back(tmp_path_factory, rows, separator):
    out = io.StringIO()
    csv.writer(out, delimiter=separator).writerows([("file", "label"), *rows])
    read = read_columns(saved(tmp_path_factory.getbasetemp(), out.getvalue()), COLUMNS)
    assert [tuple(row.cells.values()) for row in read] == rows
