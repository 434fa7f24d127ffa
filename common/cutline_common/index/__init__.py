"""The index: facts about pages and images, and the merged results that are searched.

writing -> facts -> merging (copies, merged, document) -> engine <- searching (query, planning)

`store` says what a back end provides; `embedded` and `opensearch` are the two back ends.
"""

import re
from contextlib import ExitStack

from cutline_common.errors import InputError
from cutline_common.index.keys import page as page_id
from cutline_common.index.picture_index import PictureIndex

__all__ = ["PictureIndex", "open_index", "page_id"]


def open_index(
    place: str, create: bool = False, blobs: str | None = None, check_blobs: bool = True
) -> PictureIndex:
    """`place` is a folder, which holds everything, or an OpenSearch URL that ends in an index name.

    `blobs` is for OpenSearch: a folder or S3 URL, by default CUTLINE_BLOBS or the user's data directory.
    Any but the index's own is refused, unless a caller that will touch no blob clears `check_blobs`.
    """
    if re.match(r"(?i)https?://", place):
        from cutline_common.index.opensearch import open_opensearch

        index = open_opensearch(place, create, blobs, check_blobs)
    elif place and not re.match(r"\w+://", place):
        from cutline_common.index.embedded import open_folder

        index = open_folder(place, create)
    else:
        raise InputError("an index is a folder, or an OpenSearch URL such as http://localhost:9200/photos")
    if create:
        with ExitStack() as on_failure:
            on_failure.enter_context(index).renew()
            on_failure.pop_all()
    return index
