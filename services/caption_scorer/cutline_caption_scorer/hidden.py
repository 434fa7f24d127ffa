"""Text about a picture that a visitor does not see. It is searched, but is never the caption."""

import re
from collections.abc import Iterator

from cutline_caption_scorer.reading.credits import split_credit
from cutline_common.messages import Candidate, Embedded
from cutline_common.page import PageImage
from cutline_common.page.markup import squeeze
from cutline_common.urls import file_name

PRIORS = {"embedded": 0.39, "metadata": 0.38, "alt": 0.35, "title": 0.3, "link title": 0.2, "filename": 0.1}
"""Fixed and not learned, since labels say which visible text is the caption and nothing of these."""
LONGEST = 2000

_NAME_WORD = re.compile(r"[^\W\d_]{2,}|(?<![^\W_])(?:1[5-9]|20)\d\d(?![^\W_])")
_WORD_BREAK = re.compile(r"(?<=[a-z]{2})(?=[A-Z][a-z])")
_HASH = re.compile(r"[0-9a-fA-F]{8}[0-9a-fA-F-]{4,}|\d+x\d+|\d+px|\.\w{3,4}$")
_SAYS_NOTHING = frozenset(
    """
    img image images photo picture pic dsc dscn dscf imgp scaled thumb thumbnail large small medium
    original default untitled jpg jpeg png gif webp foto bild alt null none undefined
    """.split()  # noqa: SIM905
)


def hidden_candidates(image: PageImage, embedded: Embedded | None) -> Iterator[Candidate]:
    texts = [
        ("embedded", embedded and embedded.caption),
        ("metadata", image.described),
        ("alt", image.alt),
        ("title", image.title),
        ("link title", _link_title(image)),
        ("embedded", embedded and ", ".join(embedded.keywords)),
        ("filename", None if image.inline else _name_words(image.versions[0].url)),
    ]
    seen = set()
    for kind, text in texts:
        if isinstance(text, str) and text and text not in seen and text.lower() not in _SAYS_NOTHING:
            seen.add(text)
            yield Candidate(text=text[:LONGEST], kind=kind, score=PRIORS[kind], factors={}, effects={})


def hidden_credit(image: PageImage, embedded: Embedded | None) -> str | None:
    labelled = (text for text in (image.title, image.alt) if text and (": " in text or "©" in text))
    return (
        image.credited
        or next(filter(None, (split_credit(text[-LONGEST:])[1] for text in labelled)), None)
        or (embedded.credit if embedded else None)
    )


def _link_title(image: PageImage) -> str | None:
    """What the link round it is titled, or else the name of the page that it leads to."""
    link = None if image.element is None else next(image.element.iterancestors("a"), None)
    title = None if link is None else squeeze(link.get("title"))
    return title or (_name_words(image.link.partition("?")[0].rstrip("/")) if image.link else None)


def _name_words(url: str) -> str:
    name = _HASH.sub(" ", file_name(url)[:200])
    if not name.islower():
        name = _WORD_BREAK.sub(" ", name)
    return " ".join([word for word in _NAME_WORD.findall(name) if word.lower() not in _SAYS_NOTHING])
