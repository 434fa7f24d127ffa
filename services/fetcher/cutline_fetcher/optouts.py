"""What a page or image asks of indexers, in robots meta tags and the X-Robots-Tag header."""

import re
from collections.abc import Iterable
from typing import NamedTuple

AGENT = "cutline"

# These rules take a value after a colon, so the word before that colon is not a crawler's name.
_RULES_WITH_VALUES = {"unavailable_after", "max-snippet", "max-image-preview", "max-video-preview"}


class OptOuts(NamedTuple):
    no_index: bool = False
    no_follow: bool = False
    no_images: bool = False
    no_ai: bool = False

    @property
    def reason(self) -> str | None:
        """Why the page's pictures, or the image itself, may not be indexed."""
        return "noindex" if self.no_index else "noimageindex" if self.no_images else None


def opt_outs(meta: Iterable[str] = (), headers: Iterable[str] = ()) -> OptOuts:
    """`meta` is `Page.robots`; `headers` holds the value of each X-Robots-Tag line."""
    words = set(meta).union(*map(_words_for_us, headers))
    return OptOuts(
        no_index=not words.isdisjoint({"noindex", "none"}),
        no_follow=not words.isdisjoint({"nofollow", "none"}),
        no_images="noimageindex" in words,
        no_ai=not words.isdisjoint({"noai", "noimageai"}),
    )


def _words_for_us(header: str) -> set[str]:
    """In `otherbot: noindex, nofollow`, the name governs the rest of the line."""
    words: set[str] = set()
    ours = True
    for rule in header.lower().split(","):
        if (named := re.match(r"\s*([\w*-]+)\s*:(.*)", rule)) and named[1] not in _RULES_WITH_VALUES:
            ours, rule = named[1] in (AGENT, "*"), named[2]
        if ours and ":" not in rule:
            words.update(rule.replace(";", " ").split())
    return words
