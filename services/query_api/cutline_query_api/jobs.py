"""Jobs: their progress, and new ones."""

from typing import Annotated

from fastapi import APIRouter, HTTPException, Query, Request
from pydantic import BaseModel, Field

from cutline_common.ledger.jobs import KEPT_JOBS
from cutline_common.ledger.status import PROBLEMS_RETURNED, JobStatus, status_of
from cutline_common.messages import Job
from cutline_query_api.access import NEEDS_TOKEN, has_token
from cutline_query_api.context import Backend
from cutline_query_api.redaction import counts_only

Text = Annotated[str, Field(min_length=1, max_length=2000)]


class NewJob(BaseModel, extra="forbid"):
    sources: list[Text] = Field(min_length=1, max_length=1000, description="Public http(s) URLs.")
    depth: int | None = Field(None, ge=0, le=1000, description="Follow links this many steps.")
    max_pages: int | None = Field(None, ge=1, le=10**9, description="Stop after this many pages.")
    include: list[Text] = Field([], max_length=100, description="Only pages that match one of these.")
    exclude: list[Text] = Field([], max_length=100, description="No pages or images that match.")
    keep_originals: bool = Field(False, description="Keep full-size images, for export.")


def routes(backend: Backend) -> APIRouter:
    router, ledger = APIRouter(prefix="/api", tags=["Jobs"]), backend.ledger

    @router.get("/jobs")
    def jobs(request: Request, limit: Annotated[int, Query(ge=0, le=KEPT_JOBS)] = 20) -> list[JobStatus]:
        """Unfinished jobs, then the rest, newest first. Without the token, their sources are left out."""
        if ledger is None:
            return []
        newest_first = reversed(ledger.states())
        states = sorted(newest_first, key=lambda state: state.finished)[:limit]
        statuses = [status_of(ledger, state) for state in states]
        return statuses if has_token(request) else list(map(counts_only, statuses))

    @router.get("/jobs/{id}")
    def job(request: Request, id: str) -> JobStatus:
        """One job. With the token, it lists the first pages and images that were skipped or failed."""
        if ledger is None or (state := ledger.state(id)) is None:
            raise HTTPException(404, "there is no such job")
        status = status_of(ledger, state, PROBLEMS_RETURNED)
        return status if has_token(request) else counts_only(status)

    @router.post("/jobs", status_code=202, dependencies=[NEEDS_TOKEN])
    def submit_job(request: Request, new: NewJob) -> JobStatus:
        """Index sites. The job can read no local file and no private address."""
        return job(request, backend.submit(Job(**dict(new), trusted=False)))

    return router
