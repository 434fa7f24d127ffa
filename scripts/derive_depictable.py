"""Derive the list of depictable words from WordNet 3.0.

usage: python scripts/derive_depictable.py [WORDNET_FOLDER]

Debian's wordnet-base package installs the database in /usr/share/wordnet, the default.
"""

import sys
from collections import defaultdict
from pathlib import Path

LIST = Path(__file__).parent.parent / "common/cutline_common/data/depictable.txt"
# WordNet files lakes and limbs under "thing", and snow and bread under "matter", beside "object".
PHYSICAL = ("00002684", "00002452", "00020827")


def read_nouns(folder: Path) -> tuple[dict[str, list[str]], dict[str, list[str]]]:
    """Each synset's words, and its kinds and instances."""
    words, below = {}, defaultdict(list)
    for line in (folder / "data.noun").read_text(encoding="utf-8").splitlines():
        if line.startswith(" "):  # The licence.
            continue
        synset, _, _, count, *fields = line.partition(" | ")[0].split()
        end = 2 * int(count, 16)
        words[synset] = fields[:end:2]
        pointers = fields[end + 1 :]
        for symbol, target in zip(pointers[::4], pointers[1::4], strict=True):
            if symbol in ("~", "~i"):
                below[synset].append(target)
    return words, below


def depictable(folder: Path) -> set[str]:
    words, below = read_nouns(folder)
    seen, waiting = set(), list(PHYSICAL)
    while waiting:
        if (synset := waiting.pop()) not in seen:
            seen.add(synset)
            waiting += below[synset]
    # Acronyms and the symbols of elements and states would let in "who", "in" and "he".
    found = {
        word.lower()
        for synset in seen
        for word in words[synset]
        if word.isalpha() and not word.isupper() and (len(word) > 2 or word == "ox")
    }
    irregular = (line.split() for line in (folder / "noun.exc").read_text(encoding="utf-8").splitlines())
    return found | {plural for plural, *bases in irregular if plural.isalpha() and found.intersection(bases)}


if __name__ == "__main__":
    wordnet = Path(sys.argv[1] if len(sys.argv) > 1 else "/usr/share/wordnet")
    LIST.write_text("\n".join(sorted(depictable(wordnet))) + "\n", encoding="utf-8")
