"""The files of the web page and of the API's reference."""

from pathlib import Path

from fastapi import FastAPI, Request, Response
from fastapi.staticfiles import StaticFiles
from starlette.types import Scope

WEB = Path(__file__).with_name("web")


class _Files(StaticFiles):
    async def get_response(self, path: str, scope: Scope) -> Response:
        """Browsers must ask each time, or after an upgrade they would mix old and new modules."""
        response = await super().get_response(path, scope)
        response.headers["Cache-Control"] = "no-cache"
        return response


def add_pages(app: FastAPI) -> None:
    files = _Files(directory=WEB)

    async def search_page(request: Request) -> Response:
        return await files.get_response("index.html", request.scope)

    async def reference(request: Request) -> Response:
        return await files.get_response("docs.html", request.scope)

    app.add_route("/", search_page, include_in_schema=False)
    app.add_route("/docs", reference, include_in_schema=False)
    app.mount("/static", files)
