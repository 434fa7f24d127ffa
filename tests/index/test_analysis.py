from hypothesis import given
from hypothesis import strategies as st

from cutline_common.index.analysis import spans, tokens
from cutline_common.index.query import parse

texts = st.text(st.one_of(st.sampled_from(" \"'-+#:sßİ½ガｶﾞ東\u0301\u00ad"), st.characters()), max_size=30)


@given(texts)
def test_spans_are_the_tokens_in_order_and_within_the_text(text):
    found = list(spans(text))
    assert [token for token, _, _ in found] == tokens(text)
    assert all(0 <= start < end <= len(text) for _, start, end in found)
    assert [start for _, start, _ in found] == sorted(start for _, start, _ in found)


@given(texts)
def test_tokens_pass_whole_through_an_engine_that_splits_at_spaces(text):
    assert " ".join(tokens(text)).split() == tokens(text)
    assert "_" not in tokens(text)


@given(texts)
def test_any_query_parses_to_words_that_have_tokens(text):
    parsed = parse(text)
    excluded = [word for words in parsed.excluded for word in words]
    assert all(word.tokens for word in (*parsed.words, *parsed.phrases, *excluded))
