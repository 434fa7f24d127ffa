"""One picture: its record, its thumbnail, why it has its caption, and changes to it."""

from typing import TypeVar

from anyio import CapacityLimiter, to_thread
from fastapi import APIRouter, HTTPException, Request, Response
from pydantic import BaseModel, Field

from cutline_common.index.picture_index import MAX_CORRECTION
from cutline_common.index.records import Correction, Detail
from cutline_common.picture import Record
from cutline_query_api.access import NEEDS_TOKEN, sees_paths
from cutline_query_api.context import Backend, Explanation
from cutline_query_api.redaction import without_paths

T = TypeVar("T")


class NewCorrection(BaseModel, extra="forbid"):
    """A field that is left out is left to the models."""

    caption: str | None = Field(None, max_length=MAX_CORRECTION, description="Empty if the picture has none.")
    is_photo: bool | None = None


class Removal(BaseModel, extra="forbid"):
    target: str = Field(min_length=1, description="A picture's id, an image or page URL, or `site:HOST`.")


class Removed(Record):
    pictures: int


def _found(thing: T | None, what: str = "picture") -> T:
    if thing is None:
        raise HTTPException(404, f"there is no such {what} in the index")
    return thing


def routes(backend: Backend) -> APIRouter:
    router, index = APIRouter(prefix="/api", tags=["Pictures"]), backend.index
    explaining = CapacityLimiter(1)  # It reads a whole page, and must not crowd out searches.

    @router.get("/pictures/{id}")
    def picture(request: Request, id: str) -> Detail:
        """A picture's record, with each page that shows it."""
        detail = _found(index.get(id))
        return detail if sees_paths(request) else without_paths(detail)

    @router.get(
        "/pictures/{id}/thumbnail", response_class=Response, responses={200: {"content": {"image/jpeg": {}}}}
    )
    def thumbnail(id: str) -> Response:
        """A JPEG of Cutline's own making, for a picture that has `has_thumbnail`."""
        sha256 = _found(index.result(id)).sha256
        jpeg = _found(index.blobs.get("thumbnails", sha256) if sha256 else None, "thumbnail")
        return Response(jpeg, media_type="image/jpeg", headers={"Cache-Control": "private, max-age=3600"})

    @router.get("/pictures/{id}/explanation")
    async def explanation(id: str) -> Explanation:
        """Why this caption: the candidates, each with its factors and how far they moved its score."""
        detail = _found(await to_thread.run_sync(index.get, id))
        return await to_thread.run_sync(backend.explain, detail.sightings[0], limiter=explaining)

    @router.put("/pictures/{id}/correction", dependencies=[NEEDS_TOKEN])
    def correct(id: str, correction: NewCorrection) -> Detail:
        """Replace a picture's correction. Search shows it at once, and it outlasts recrawls and rescoring."""
        return index.correct(_found(index.result(id)).id, Correction(**dict(correction)))

    @router.delete("/pictures/{id}/correction", dependencies=[NEEDS_TOKEN])
    def undo_correction(id: str) -> Detail:
        """Go back to what the models say."""
        return index.correct(_found(index.result(id)).id, None)

    @router.delete("/pictures/{id}", dependencies=[NEEDS_TOKEN])
    def remove_picture(id: str) -> Removed:
        """Take a picture out for good."""
        return Removed(pictures=index.remove(_found(index.result(id)).id))

    @router.post("/removals", dependencies=[NEEDS_TOKEN])
    def remove(removal: Removal) -> Removed:
        """Take out an image, a page or a site for good, as `cutline remove` does."""
        return Removed(pictures=index.remove(removal.target))

    return router
