"""GET /api/search."""

from datetime import UTC, date, datetime, time
from typing import Annotated, Literal

from fastapi import APIRouter, Query, Request, Response
from pydantic import BaseModel, Field

from cutline_common.index import PictureIndex
from cutline_common.index.records import Filters, Results, Search, Shape, Size
from cutline_common.index.searching import MAX_DEPTH, MAX_LIMIT
from cutline_query_api.access import sees_paths
from cutline_query_api.redaction import without_paths


class SearchParameters(BaseModel, extra="forbid"):
    """An unknown name is refused, since a mistyped filter would otherwise give wrong results in silence."""

    q: str = Field("", description='Words, "exact phrases", -word, site:HOST and is:photo. Empty to browse.')
    limit: int = Field(20, ge=0, le=MAX_LIMIT, description="How many results to return.")
    offset: int = Field(0, ge=0, le=MAX_DEPTH, description="How many to pass over.")
    order: Literal["relevance", "uncertain"] = Field(
        "relevance", description="`uncertain` is the review queue."
    )
    facets: bool = Field(False, description="Also count the matches under each filter's values.")
    keywords: bool = Field(True, description="Whether generated keywords can match.")
    prefix: bool = Field(False, description="A last word that the index lacks matches words that start so.")
    site: list[str] = Field([], description="A host, with those under it.")
    since: date | None = Field(None, description="Captured on or after this day (UTC).")
    until: date | None = Field(None, description="Captured on or before this day (UTC).")
    size: list[Size] = Field([], description="Longer side under 400 pixels, under 1,000, or more.")
    min_side: int | None = Field(None, ge=0, le=1_000_000, description="Both sides at least so many pixels.")
    shape: list[Shape] = []
    format: list[str] = Field([], description="Such as `jpeg` or `png`.")
    language: list[str] = Field([], description="The page's, such as `de`.")
    has_caption: bool | None = None
    is_photo: bool | None = None
    min_caption_score: float | None = Field(None, ge=0, le=1)
    min_photo_score: float | None = Field(None, ge=0, le=1)

    def search(self) -> Search:
        filters = Filters(
            sites=tuple(self.site),
            since=self.since and datetime.combine(self.since, time.min, UTC),
            until=self.until and datetime.combine(self.until, time.max, UTC),
            sizes=tuple(self.size),
            min_side=self.min_side,
            shapes=tuple(self.shape),
            formats=tuple(self.format),
            languages=tuple(self.language),
            has_caption=self.has_caption,
            is_photo=self.is_photo,
            min_caption_score=self.min_caption_score,
            min_photo_score=self.min_photo_score,
        )
        return Search(
            query=self.q,
            filters=filters,
            keywords=self.keywords,
            prefix=self.prefix,
            order=self.order,
            limit=self.limit,
            offset=self.offset,
            facets=self.facets,
        )


def routes(index: PictureIndex) -> APIRouter:
    router = APIRouter(tags=["Search"])

    @router.get("/api/search", response_model=Results)
    def search(request: Request, parameters: Annotated[SearchParameters, Query()]) -> Response:
        """Find pictures by their text. Several values of one filter are alternatives."""
        found = index.search(parameters.search())
        if not sees_paths(request):
            found = found.model_copy(update={"results": tuple(map(without_paths, found.results))})
        return Response(found.model_dump_json(), media_type="application/json")

    return router
