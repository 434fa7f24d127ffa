"""What every request passes first: it keeps other sites from using a visitor's browser against the index."""

from ipaddress import ip_address

from starlette.datastructures import Headers
from starlette.responses import RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from cutline_common.urls import host_of
from cutline_query_api.context import Settings
from cutline_query_api.problems import problem

POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    "base-uri 'none'; form-action 'self'; frame-ancestors 'none'; require-trusted-types-for 'script'"
)


class Guard:
    def __init__(self, app: ASGIApp, settings: Settings) -> None:
        self._app = app
        self._settings = settings
        headers = {
            "content-security-policy": POLICY,
            "x-content-type-options": "nosniff",
            "referrer-policy": "no-referrer",
            "cross-origin-opener-policy": "same-origin",
            "cross-origin-resource-policy": "cross-origin" if settings.origins else "same-site",
        }
        self._headers = Headers(headers).raw

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message["headers"], *self._headers]
            await send(message)

        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        prefix = scope["root_path"] = self._settings.prefix
        answer: ASGIApp | None = self._refusal(Headers(scope=scope))
        if scope["path"] == prefix:
            answer = answer or RedirectResponse(f"{prefix}/?{scope['query_string'].decode('latin-1')}")
        elif not scope["path"].startswith(f"{prefix}/"):  # Some proxies take the prefix off, and some do not.
            scope["path"] = prefix + scope["path"]
        return await (answer or self._app)(scope, receive, send_with_headers)

    def _refusal(self, headers: Headers) -> Response | None:
        host = host_of(f"http://{headers.get('host', 'localhost')}/").rstrip(".")
        if not (host in self._settings.hosts or _cannot_be_rebound(host)):
            return problem(403, f"the name {host!r} is not allowed: give it to `cutline serve --allow-host`")
        if headers.get("sec-fetch-site") == "cross-site" and not self._is_welcome(headers):
            return problem(403, "this site is not allowed: give it to `cutline serve --allow-origin`")
        return None

    def _is_welcome(self, headers: Headers) -> bool:
        """Another site can learn from the status and timing even of a reply that it may not read."""
        if headers.get("sec-fetch-dest") == "document" or "*" in self._settings.origins:
            return True
        asker = headers.get("origin") or "/".join(headers.get("referer", "").split("/")[:3])
        return asker in self._settings.origins


def _cannot_be_rebound(host: str) -> bool:
    try:
        ip_address(host.strip("[]"))
    except ValueError:
        return host == "localhost"
    return True
