"""Totals, health and metrics."""

from typing import Literal

from fastapi import APIRouter, Request, Response
from fastapi.responses import PlainTextResponse
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest

from cutline_common.index.records import Search, Statistics
from cutline_common.ledger.metrics import registry_of
from cutline_common.picture import Record
from cutline_query_api.access import has_token
from cutline_query_api.context import Backend


class Health(Record):
    status: Literal["ok"] = "ok"


class Access(Record):
    can_edit: bool


def routes(backend: Backend) -> APIRouter:
    router = APIRouter(tags=["Server"])

    @router.get("/api/statistics")
    def statistics() -> Statistics:
        """What the index holds."""
        return backend.index.statistics()

    @router.get("/api/access")
    async def access(request: Request) -> Access:
        """Whether this request bears the token."""
        return Access(can_edit=has_token(request))

    @router.get("/healthz")
    def health() -> Health:
        """200 while the index answers, and 503 while it does not."""
        backend.index.ping()
        backend.index.search(Search(limit=0))
        return Health()

    @router.get("/metrics", response_class=PlainTextResponse)
    def metrics() -> Response:
        """Each stage's rate, queue depth and failures by reason, for Prometheus."""
        text = generate_latest(registry_of(backend.ledger)) if backend.ledger else b""
        return Response(text, media_type=CONTENT_TYPE_LATEST)

    return router
