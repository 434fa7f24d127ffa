"""`cutline.extract`."""

import os
from datetime import UTC, datetime

from cutline.pipeline.models import caption_model
from cutline_assigner.stage import assign
from cutline_caption_scorer.stage import score_captions
from cutline_common.messages import FetchedPage, MeasuredPage
from cutline_common.page import decode_html, read_page
from cutline_common.picture import Picture
from cutline_fetcher.images import unfetched
from cutline_fetcher.optouts import opt_outs


def extract(html: str | bytes, url: str, *, model: str | os.PathLike[str] = "default") -> list[Picture]:
    """The pictures of one page, with their captions. Nothing is fetched, so there are no pixel fields.

    `url` is the page's address. `model` is "default", "paper" or a file from `cutline train caption`.
    """
    page = read_page(html if isinstance(html, str) else decode_html(html), url)
    fetched = FetchedPage(
        url=url,
        base_url=url,
        source=url,
        html="",
        captured_at=datetime.now(UTC),
        no_ai=opt_outs(meta=page.robots, headers=[]).no_ai,
        images=tuple(unfetched(page)[0]),
    )
    scored = score_captions(MeasuredPage(page=fetched, pixels={}), page, caption_model(os.fspath(model)))
    return [each.picture for each in assign(scored).pictures]
