"""One picture that a page shows more than once."""

from collections.abc import Sequence


def twin_groups(urls: Sequence[Sequence[str]]) -> list[list[int]]:
    """Group the images, each given by its URLs: one whose best URL is a version of another is its twin.

    Sharing only a lesser URL is not enough, since that may be a fallback that many pictures have.
    """
    holder: dict[str, int] = {}
    for index in sorted(range(len(urls)), key=lambda index: -len(urls[index])):
        for url in urls[index]:
            holder.setdefault(url, index)
    leader = list(range(len(urls)))
    for index in sorted(leader, key=lambda index: -len(urls[index])):
        leader[index] = leader[holder[urls[index][0]]]
    groups: dict[int, list[int]] = {}
    for index, first in enumerate(leader):
        groups.setdefault(first, []).append(index)
    return list(groups.values())
