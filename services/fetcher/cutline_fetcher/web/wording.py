"""What a page says, apart from its numbers. A rough reading, which costs no second parse."""

import re

_TAG = re.compile(r"<[^<>]*>")
_DESCRIPTION = re.compile(r"""\b(?:alt|title)=("[^"<>]*"|'[^'<>]*')""", re.IGNORECASE)
_WORD = re.compile(r"\b[^\W\d]+\b")


def title_words(title: str | None) -> str:
    return " ".join(_WORD.findall((title or "")[:200]))


def page_words(html: str) -> set[str]:
    return set(_WORD.findall(" ".join([_TAG.sub(" ", html), *_DESCRIPTION.findall(html)])))
