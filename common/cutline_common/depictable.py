"""Words that can name something in a picture: nouns with a physical sense in WordNet."""

from functools import cache
from pathlib import Path

_PLURALS = (("s", ""), ("es", ""), ("ies", "y"), ("men", "man"))


@cache
def depictable_words() -> frozenset[str]:
    """In lower case; singular, apart from irregular plurals."""
    return frozenset((Path(__file__).parent / "data/depictable.txt").read_text(encoding="utf-8").split())


def is_depictable(word: str) -> bool:
    word, known = word.lower(), depictable_words()
    return word in known or any(
        word.endswith(plural) and word.removesuffix(plural) + singular in known
        for plural, singular in _PLURALS
    )
