"""Every error is answered as `{"detail": one line}`."""

import json
import logging
from typing import Any

from fastapi import Request, Response
from fastapi.exceptions import RequestValidationError

from cutline_common.errors import InputError, MissingBlobError, RefusedError
from cutline_common.picture import Record
from cutline_common.terminal import printable
from cutline_query_api.access import sees_paths

_LONGEST = 500


class Problem(Record):
    detail: str


DOCUMENTED: dict[int | str, dict[str, Any]] = {
    "4XX": {"model": Problem, "description": "The request is refused, with the cause."},
    503: {"model": Problem, "description": "The index or the broker cannot be reached."},
}


def problem(status: int, detail: str) -> Response:
    # Unlike JSONResponse, this escapes a lone surrogate that the message may quote.
    return Response(json.dumps({"detail": detail[:_LONGEST]}), status, media_type="application/json")


async def invalid(request: Request, error: RequestValidationError) -> Response:
    first = error.errors()[0]
    names = [part for part in first["loc"] if isinstance(part, str)]
    cause = "there is no such parameter" if first["type"] == "extra_forbidden" else first["msg"]
    return problem(422, f"{names[-1]}: {cause}")


async def failed(request: Request, error: Exception) -> Response:
    if isinstance(error, InputError | RefusedError):
        return problem(400, str(error))
    if isinstance(error, MissingBlobError):
        return problem(404, "the stored copy of the page is gone")
    logging.getLogger("cutline").error("%s", printable(str(error)))
    return problem(503, str(error) if sees_paths(request) else "the index cannot be reached just now")
