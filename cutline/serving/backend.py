"""The work that the query API asks of the other services."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from functools import partial

from cutline.crews import Crew, Workers
from cutline.pipeline.models import Models, caption_model
from cutline_common.errors import InputError, MissingBlobError
from cutline_common.index import PictureIndex, open_index
from cutline_common.index.records import Sighting
from cutline_common.messages import LOGIN, Job, MeasuredPage
from cutline_common.model_file import BUILT_IN
from cutline_common.urls import host_of
from cutline_fetcher.sources import web_address
from cutline_fetcher.web.addresses import zone_of
from cutline_query_api.context import Backend, Explanation


@contextmanager
def open_backend(place: str, crew: Crew) -> Iterator[Backend]:
    models = Models() if isinstance(crew, Workers) else crew.models
    with ExitStack() as stack:
        index = stack.enter_context(open_index(place))
        ledger = stack.enter_context(closing(crew.ledger())) if is_writable(index) else None
        yield Backend(index, ledger, partial(_start, crew), partial(_explain, index, models))


def is_writable(index: PictureIndex) -> bool:
    return "://" in index.place or os.access(index.folder, os.W_OK)


def _start(crew: Crew, job: Job) -> str:
    id = crew.submit(job.model_copy(update={"sources": tuple(map(public_address, job.sources))}))
    crew.leave_running(id)
    return id


def public_address(source: str) -> str:
    """Refuse at once what is plainly private. The fetcher checks every address that a name leads to."""
    if (url := web_address(source)) is None:
        raise InputError(f"{source!r} is not an http or https URL")
    if LOGIN.match(url):  # The fetcher would refuse it too, but the job's record would keep the password.
        raise InputError("a source has a login in its URL; index it from the command line, with --header")
    host = host_of(url).rstrip(".")
    try:
        private = zone_of(host.strip("[]")) != "public"
    except ValueError:
        private = "." not in host or host.endswith((".localhost", ".local", ".internal"))
    if private:
        raise InputError(f"{host} is not a public address; index it from the command line")
    return url


def _explain(index: PictureIndex, models: Models, sighting: Sighting) -> Explanation:
    from cutline_caption_scorer.stage import score_captions
    from cutline_common.page import read_page

    if (fetched := index.page_by_id(sighting.page_id)) is None:
        raise MissingBlobError(f"the page {sighting.page_id} is no longer stored")
    stored = sighting.picture.models.get("caption")
    at_hand = map(caption_model, (models.caption, *BUILT_IN))
    model = next((each for each in at_hand if each.version == stored), caption_model(models.caption))
    page = read_page(index.blobs.html(fetched.html), fetched.base_url)
    scored = score_captions(MeasuredPage(page=fetched, pixels={}), page, model, explain=True)
    candidates = next(
        (image.candidates for image in scored.images if image.position == sighting.position), ()
    )
    return Explanation(model=model.version, stored_model=stored, candidates=candidates)
