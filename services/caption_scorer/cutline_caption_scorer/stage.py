"""The caption scorer's stage: a page's pictures, each with its scored candidates."""

from cutline_caption_scorer import paper
from cutline_caption_scorer.model import CaptionModel, TreeModel
from cutline_caption_scorer.scoring import score_images
from cutline_common.messages import MeasuredPage, ScoredPage
from cutline_common.page import Page


def score_captions(
    measured: MeasuredPage, page: Page, model: CaptionModel, explain: bool = False
) -> ScoredPage:
    """With `explain`, each visible candidate also carries its factors and their effects."""
    positions = [image.position for image in measured.page.images if image.position < len(page.images)]
    if isinstance(model, TreeModel):
        embedded = {position: pixels.embedded for position, pixels in measured.pixels.items()}
        images = score_images(page, positions, model, embedded, explain)
    else:
        images = paper.score_images(page, positions, model, explain)
    return ScoredPage(
        measured=measured,
        title=page.title,
        language=page.language,
        images=images,
        caption_model=model.version,
        method=model.method,
    )
