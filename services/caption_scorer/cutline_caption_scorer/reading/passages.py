"""Lines gathered into passages: each a whole caption if it is one, clean, with its credit apart."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from cutline_caption_scorer.reading import hints
from cutline_caption_scorer.reading.boxes import Box
from cutline_caption_scorer.reading.controls import is_control, without_controls
from cutline_caption_scorer.reading.credits import is_name, looks_like_credit, split_credit, tidy_credit
from cutline_caption_scorer.reading.lines import Line, Piece

LONGEST = 2000
"""Characters. Longer text is cut, and is never a caption."""
_LONGEST_PLAIN = 450
"""A longer paragraph with no markup is not searched for a credit."""
_STYLES = hints.EMPHASIS | hints.STRONG
_ENDS = tuple('.!?。！？"”»')


@dataclass(slots=True, eq=False)
class Passage:
    text: str
    """Empty for a credit alone."""
    credit: str | None
    box: Box
    """The element that holds its first words."""
    marks: int
    """The hints that hold for nearly all of it."""
    linked: float
    """The share of it that is link text."""
    breaks: int
    lines: int = 1
    place: int = 0

    @property
    def size(self) -> float:
        """Its length, with scripts that need no spaces counted as the letters that would say as much."""
        text = self.text
        return len(text) * (
            1 if text.isascii() or text.count(" ") * 16 > len(text) or text[0] < "\u0e00" else 2.5
        )

    @property
    def style(self) -> tuple[str, str, int]:
        """Passages of one style look alike."""
        block = self.box.block
        return block.tag, block.names, (self.marks | block.hints) & (_STYLES | hints.CENTRED)


def passages(lines: Sequence[Line]) -> list[Passage]:
    found = []
    for group in _groups(lines):
        parts = [part for line in group if (part := _clean(line))]
        if parts:
            found.append(parts[0] if len(parts) == 1 else joined(parts))
    return found


def joined(parts: Sequence[Passage]) -> Passage:
    """One passage of several: each text once, without a closing name that is set apart as credits are."""
    said: list[Passage] = []
    credits = [part.credit for part in parts if part.credit]
    for part in parts:
        if not part.text or any(_repeats(part.text, other.text) for other in said):
            continue
        said = [other for other in said if not _repeats(other.text, part.text)]
        if said and not credits and is_signature(part, said[-1]):
            credits.append(tidy_credit(part.text) or "")
        else:
            said.append(part)
    said = [part for part in said if not part.marks & hints.HIDDEN] or said
    first = said[0] if said else parts[0]
    text = " ".join(part.text for part in said)
    linked = sum(part.linked * len(part.text) for part in said) / (len(text) or 1)
    credit = " / ".join(dict.fromkeys(credits)) or None
    return Passage(text, credit, first.box, first.marks, linked, parts[0].breaks, len(said), parts[0].place)


def is_signature(part: Passage, caption: Passage) -> bool:
    """Whether a line that follows a caption is its credit, though nothing labels it so."""
    if part.text.endswith(_ENDS) or not is_name(part.text):
        return False
    if looks_like_credit(part.text) or (part.marks & hints.BYLINE and part.box.caption):
        return True
    if part.linked or part.marks & (hints.HEADING | hints.META):
        return False
    unlike = (part.box.tag, part.box.names) != (caption.box.tag, caption.box.names)
    return unlike and caption.text.endswith(_ENDS) and not any(map(str.isdigit, part.text))


def _repeats(text: str, whole: str) -> bool:
    """Small screens often get the same caption again, or its beginning."""
    return text == whole or (len(text) > 20 and whole.startswith(text.rstrip(".… ")))


def _groups(lines: Sequence[Line]) -> Iterator[list[Line]]:
    group: list[Line] = []
    for line in lines:
        if group and not _continues(group[-1], line):
            yield group
            group = []
        group.append(line)
    if group:
        yield group


def _continues(line: Line, following: Line) -> bool:
    one, other = line.block.caption, following.block.caption
    if one and other:
        return one is other or (
            one.parent is other.parent and one.parent is not None and one.parent.pictures < 2
        )
    if line.block is not following.block or following.breaks > 1:
        return False
    last, first = _main_box(line), _main_box(following)
    return not last.marks & hints.EMPHASIS or last.marks & _STYLES == first.marks & _STYLES


def _main_box(line: Line) -> Box:
    return max(line.pieces, key=lambda piece: len(piece[0].strip()))[1]


def _clean(line: Line) -> Passage | None:
    pieces, credit = line.pieces, None
    words = [piece for piece in pieces if piece[0] != " "]
    if len(words) == 1:
        text, box = words[0]
        text, marks, linked = " ".join(text[: 4 * LONGEST].split()), box.marks, float(bool(box.link))
    else:
        pieces = [piece for piece in pieces if not _is_button(*piece, line)]
        pieces, credit = _without_signature(pieces, line)
        words = [piece for piece in pieces if piece[0] != " "]
        if not words:
            return None
        text, box = _join(pieces), words[0][1]
        size = sum(len(words) for words, _ in words)
        marks = -1
        for each, holder in words:
            marks &= holder.marks if 8 * len(each) > size else -1
        marks = line.block.marks if marks < 0 else marks
        linked = sum(len(each) for each, holder in words if holder.link) / size
    is_button = line.block.hints & hints.CONTROL and not line.block.pictures
    if is_control(text) or (is_button and len(text) < (40 if line.block.tag == "button" else 25)):
        return None
    if len(text) > (LONGEST if box.caption or line.block.pictures or marks else _LONGEST_PLAIN):
        return Passage(text[: LONGEST + 1], None, box, marks, linked, line.breaks)
    bare = without_controls(text)
    if not text.startswith(bare):  # It opened with "Caption:" or an arrow that points at the picture.
        marks |= hints.CAPTION
    text, labelled = split_credit(bare)
    if (
        text
        and _is_named_credit(text, line.block, marks)
        and (not labelled or not line.block.hints & hints.CAPTION)
    ):
        text, labelled = "", " / ".join(filter(None, (tidy_credit(text), labelled)))
    credit = " ".join(filter(None, (labelled, credit))) or None
    if not any(map(str.isalnum, text)):
        text = ""
    return Passage(text, credit, box, marks, linked, line.breaks) if text or credit else None


def _is_named_credit(text: str, block: Box, marks: int) -> bool:
    """A class such as `caption-credit` may hold either, so the text has to agree with it."""
    if block.hints & hints.CREDIT:
        return is_name(text) or (
            not text.endswith(".") and len(text) < (40 if block.hints & hints.CAPTION else 120)
        )
    named = (marks & hints.CREDIT and not block.hints & hints.CAPTION) or (
        marks & hints.BYLINE and block.caption
    )
    bracketed = block.caption and text[0] == "(" and text[-1] == ")" and not any(map(str.isdigit, text))
    return bool(named and " courtesy " in text) or (bool(named or bracketed) and is_name(text))


def _is_button(text: str, box: Box, line: Line) -> bool:
    if box is line.block:
        return False
    if box.marks & ~line.block.marks & (hints.CONTROL | hints.HIDDEN) and len(text.strip()) < 25:
        return True
    at_edge = text is line.pieces[0][0] or text is line.pieces[-1][0] or line.block.caption
    return bool(at_edge) and any(map(str.isalnum, text)) and is_control(" ".join(text.split()))


def _without_signature(pieces: list[Piece], line: Line) -> tuple[list[Piece], str | None]:
    """Split off a last span that names the photographer."""
    end = len(pieces)
    while end and pieces[end - 1][0] == " ":
        end -= 1
    if end < 2 or (box := pieces[end - 1][1]) is line.block or len(pieces[end - 1][0]) > 200:
        return pieces, None
    name, before = " ".join(pieces[end - 1][0].split()), _join(pieces[: end - 1])
    if not before or before.endswith((":", "©", "(", "redit...")):
        return pieces, None
    rest, credit = split_credit(name)
    if rest or not credit:
        closed = before.rstrip(" |/—–-").endswith(_ENDS) and len(before) > 15 and not name.endswith(_ENDS)
        named = box.marks & ~line.block.marks & hints.BYLINE and line.block.caption
        signed = is_name(name) and (name[0] in "/|" or (not box.link and (closed or looks_like_credit(name))))
        if not (signed or (named and (closed or (is_name(name) and box.tag != "cite")))):
            return pieces, None
        credit = tidy_credit(name)
    # Where a label has opened the credit already, the span is only its end.
    return (pieces, None) if split_credit(before)[1] else (pieces[: end - 1], credit)


def _join(pieces: Sequence[Piece]) -> str:
    """Style sheets often part two spans that the markup runs together; a capital shows where."""
    parts: list[str] = []
    for text, _ in pieces:
        if (
            parts
            and text[0].isupper()
            and (parts[-1][-1] in ".:!?" or parts[-1][-3:].isalpha() & parts[-1][-1].islower())
        ):
            parts.append(" ")
        parts.append(text)
    return " ".join("".join(parts)[: 4 * LONGEST].split())
