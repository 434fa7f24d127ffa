"""`cutline.extract`."""

import os

from cutline.pipeline.models import caption_model
from cutline_assigner.stage import assign
from cutline_caption_scorer.model import CaptionModel
from cutline_caption_scorer.stage import score_captions
from cutline_common.messages import FetchedPage, MeasuredPage, ScoredPage
from cutline_common.page import Page, decode_html, read_page
from cutline_common.picture import Picture
from cutline_fetcher.images import unfetched
from cutline_fetcher.optouts import opt_outs


def extract(html: str | bytes, url: str, *, model: str | os.PathLike[str] = "default") -> list[Picture]:
    """The pictures of one page, with their captions. Nothing is fetched, so there are no pixel fields.

    `url` is the page's address. `model` is "default", "paper" or a file from `cutline train caption`.
    """
    page = read_page(html if isinstance(html, str) else decode_html(html), url)
    scored = score_markup(page, caption_model(os.fspath(model)))
    return [each.picture for each in assign(scored).pictures]


def score_markup(page: Page, model: CaptionModel) -> ScoredPage:
    """For a page that was handed over and not fetched: it has no pixels, and no time of capture."""
    fetched = FetchedPage.model_construct(
        url=page.url,
        base_url=page.url,
        source=page.url,
        html="",
        captured_at=None,  # type: ignore[arg-type]  # Only the index needs one, and never sees this page.
        no_ai=opt_outs(meta=page.robots, headers=[]).no_ai,
        images=tuple(unfetched(page)[0]),
    )
    return score_captions(MeasuredPage(page=fetched, pixels={}), page, model)
