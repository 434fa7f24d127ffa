import pytest
from hypothesis import given
from hypothesis import strategies as st

from cutline_annotator import examples
from cutline_annotator.captions import depictable_in
from cutline_annotator.examples import read_list, read_words
from cutline_common.errors import InputError


def read(folder, data):
    (folder / "list.tsv").write_bytes(data)
    problems = []
    return {each.group: each.words for each in read_list(folder / "list.tsv", problems.append)}, problems


@pytest.mark.parametrize(
    "data",
    [
        b"a.jpg\tsky sea\nb.jpg\tboat\n",
        b"a.jpg,Sky  SEA sky\r\n\r\nb.jpg,boat\r\n",
        b"a.jpg;sky;sea\nb.jpg;boat;\n",
        b'My pictures\n\nNotes,File,Tags\nold,a.jpg,"sky, sea"\n,b.jpg,boat\n',
        b"a.jpg\tsky\nb.jpg\tboat\na.jpg\tsea\n",
        "a.jpg\tsky sea\nb.jpg\tboat\n".encode("utf-16"),
    ],
)
def test_a_list_reads_the_same_however_it_was_saved(tmp_path, data):
    assert read(tmp_path, data) == ({"a.jpg": {"sky", "sea"}, "b.jpg": {"boat"}}, [])


def test_commas_allow_phrases_throughout_a_list(tmp_path):
    found, _ = read(tmp_path, b"a.jpg\tpolar bear, snow\nb.jpg\tpolar bear\n")
    assert found == {"a.jpg": {"polar bear", "snow"}, "b.jpg": {"polar bear"}}


def test_one_stray_comma_does_not_join_the_words_of_every_other_row(tmp_path):
    with pytest.raises(InputError, match=r"line 1: it is unclear whether 'sky sea' is one keyword.*line 3"):
        read(tmp_path, b"a.jpg\tsky sea\nb.jpg\tboat sea\nc.jpg\tsky, boat\n")
    found, _ = read(tmp_path, b"a.jpg\tpolar bear,\nb.jpg\tred fox,\nc.jpg\tsky, boat\n")
    assert found["a.jpg"] == {"polar bear"}


@pytest.mark.parametrize("data", [b"a.jpg\tsky\nb.jpg\tsky sea\tnotes\n", b"file,keywords\na.jpg,sky,sea\n"])
def test_cells_that_may_or_may_not_be_keywords_are_refused(tmp_path, data):
    with pytest.raises(InputError, match="line 2: it is unclear which"):
        read(tmp_path, data)


def test_unlabelled_rows_are_named(tmp_path):
    found, problems = read(tmp_path, b"a.jpg\tsky\nb.jpg\t\n\tsea\n")
    assert list(found) == ["a.jpg"]
    assert "line 2: b.jpg: no keywords" in problems[0]
    assert "line 3" in problems[1]


def test_a_list_past_a_limit_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(examples, "MAX_WORDS", 2)
    with pytest.raises(InputError, match="3 different keywords; the limit is 2"):
        read(tmp_path, b"a.jpg\tsky sea boat\n")


@given(st.text('ab.\t,;"\n #é\\', max_size=60))
def test_any_text_is_read_or_refused(tmp_path_factory, text):
    try:
        found, _ = read(tmp_path_factory.getbasetemp(), text.encode())
    except InputError:
        return
    assert all(words and all(word and word == word.strip() for word in words) for words in found.values())


def test_a_word_list_keeps_phrases_and_drops_its_heading(tmp_path):
    (tmp_path / "words.txt").write_text("Words\nPolar  bear\n\ncat, dog\ncat\n")
    assert read_words(tmp_path / "words.txt") == ["polar bear", "cat", "dog"]


def test_a_labelled_list_is_not_taken_for_a_word_list(tmp_path):
    (tmp_path / "train.tsv").write_text("a.JPG\tsky sea\n")
    with pytest.raises(InputError, match="a list of words alone"):
        read_words(tmp_path / "train.tsv")


def test_a_captions_labels_are_the_things_that_it_names():
    caption = "Photo 3: two boats and people under the clouds, on the left, in 1998."
    assert depictable_in(caption) == ["boats", "people", "clouds"]
