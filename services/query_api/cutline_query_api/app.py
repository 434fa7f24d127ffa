"""The application: the API and the web page over one index."""

from importlib.metadata import version

from fastapi import FastAPI
from fastapi.exceptions import RequestValidationError
from fastapi.middleware.cors import CORSMiddleware

from cutline_common.errors import CutlineError
from cutline_query_api import jobs, monitoring, pictures, problems, search
from cutline_query_api.context import Backend, Settings
from cutline_query_api.guard import Guard
from cutline_query_api.pages import add_pages

MAX_BODY = 1024 * 1024


def create_app(backend: Backend, settings: Settings) -> FastAPI:
    app = FastAPI(
        title="Cutline",
        summary="Search the pictures of web pages by the text that describes them.",
        version=version("cutline"),
        max_body_size=MAX_BODY,
        docs_url=None,  # FastAPI's own two pages load their scripts from another host.
        redoc_url=None,
        redirect_slashes=False,
        responses=problems.DOCUMENTED,
        generate_unique_id_function=lambda route: route.name,
        exception_handlers={
            RequestValidationError: problems.invalid,
            CutlineError: problems.failed,
            OSError: problems.failed,
        },
    )
    app.state.settings = settings
    app.include_router(search.routes(backend.index))
    for part in (pictures, jobs, monitoring):
        app.include_router(part.routes(backend))
    add_pages(app)
    if settings.origins:
        app.add_middleware(CORSMiddleware, allow_origins=settings.origins)
    app.add_middleware(Guard, settings=settings)
    return app
