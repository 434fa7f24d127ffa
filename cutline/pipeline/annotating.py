"""Keywords, which are given behind the index so that they never slow captions."""

from collections.abc import Callable

from cutline.pipeline.models import Models, keyword_model
from cutline_common.index import open_index

BATCH = 32


def annotate_all(place: str, models: Models, report: Callable[[int], None] = lambda done: None) -> None:
    if models.keywords is None:
        return
    from cutline_annotator.stage import annotate_index

    with open_index(place) as index:
        while done := annotate_index(index, keyword_model(models.keywords), BATCH):
            report(done)
