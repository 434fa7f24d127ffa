"""Who may do and see what. The token travels in a header and never in a cookie, so it cannot be forged."""

import secrets
from typing import Annotated

from fastapi import Depends, HTTPException, Request
from fastapi.security import HTTPBearer

from cutline_query_api.context import Settings

_PROXY_HEADERS = ("forwarded", "x-forwarded-for", "x-forwarded-host", "x-real-ip")
_BEARER = HTTPBearer(auto_error=False, scheme_name="token")


def has_token(request: Request) -> bool:
    settings: Settings = request.app.state.settings
    scheme, _, given = request.headers.get("authorization", "").partition(" ")
    return (
        bool(settings.token)
        and scheme.lower() == "bearer"
        and secrets.compare_digest(given.strip().encode(), str(settings.token).encode())
    )


def sees_paths(request: Request) -> bool:
    """Where files lie on this machine is for the people at this machine, and for those with the token."""
    remote = request.app.state.settings.public or any(name in request.headers for name in _PROXY_HEADERS)
    return not remote or has_token(request)


async def _require_token(request: Request, _for_openapi: Annotated[object, Depends(_BEARER)]) -> None:
    if not request.app.state.settings.token:
        raise HTTPException(403, "changes are off: they need a writable index, and CUTLINE_TOKEN to be set")
    if not has_token(request):
        message = "this needs the token, in the header `Authorization: Bearer TOKEN`"
        raise HTTPException(401, message, {"WWW-Authenticate": "Bearer"})


NEEDS_TOKEN = Depends(_require_token)
