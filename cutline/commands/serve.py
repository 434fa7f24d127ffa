import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Any

import click

from cutline.commands import jobs, options

if TYPE_CHECKING:
    from cutline.crews import Crew
    from cutline.serving.server import Server

host = click.option(
    "--host", envvar="CUTLINE_HOST", default="127.0.0.1", show_default=True, help="The address to listen on."
)
port = click.option(
    "--port", envvar="CUTLINE_PORT", type=click.IntRange(0, 65535), default=8000, show_default=True
)


def _token(ctx: click.Context, param: click.Parameter, token: str | None) -> str | None:
    if token and not re.fullmatch(r"[!-~]+", token := token.strip()):
        raise click.BadParameter("it must be ASCII with no spaces, to travel in a header")
    return token


token = click.option(
    "--token",
    envvar="CUTLINE_TOKEN",
    show_envvar=True,
    callback=_token,
    help="The secret that allows changes. On loopback, one is made if you give none.",
)


def _items(values: Sequence[str]) -> list[str]:
    return " ".join(values).replace(",", " ").split()


def _hosts(ctx: click.Context, param: click.Parameter, values: Sequence[str]) -> list[str]:
    from cutline_common.urls import host_of

    hosts = [host_of(name if "://" in name else f"http://{name}").rstrip(".") for name in _items(values)]
    if not all(name and "*" not in name for name in hosts):
        raise click.BadParameter("give each name in full, such as photos.example.org")
    return hosts


def _origins(ctx: click.Context, param: click.Parameter, values: Sequence[str]) -> list[str]:
    from ada_url import URL, check_url

    typed = _items(values)
    if not all(each == "*" or (re.match(r"(?i)https?://[^*]+$", each) and check_url(each)) for each in typed):
        raise click.BadParameter("give each site in full, such as https://www.example.org")
    return [each if each == "*" else URL(each).origin for each in typed]


def _prefix(ctx: click.Context, param: click.Parameter, path: str) -> str:
    prefix = f"/{path.strip('/')}".rstrip("/")
    if not re.fullmatch(r"(/[\w~-][\w.~-]*)*", prefix, re.ASCII) or re.match(r"/(api|static)(/|$)", prefix):
        raise click.BadParameter("give a plain path such as /photos, and not one under /api or /static")
    return prefix


@click.command()
@options.index
@host
@port
@token
@click.option(
    "--allow-host",
    "hosts",
    multiple=True,
    metavar="NAME",
    envvar="CUTLINE_ALLOW_HOST",
    show_envvar=True,
    callback=_hosts,
    help="A name by which people reach this server.",
)
@click.option(
    "--allow-origin",
    "origins",
    multiple=True,
    metavar="URL",
    envvar="CUTLINE_ALLOW_ORIGIN",
    show_envvar=True,
    callback=_origins,
    help="A site whose pages may search this index (CORS), or * for any.",
)
@click.option(
    "--prefix",
    default="",
    metavar="PATH",
    envvar="CUTLINE_PREFIX",
    show_envvar=True,
    callback=_prefix,
    help="The path under which a proxy shows it, such as /photos.",
)
@options.broker
@options.models
def command(place: str, broker: str | None, models: tuple[str, ...], **address: Any) -> None:
    """Serve the search page and the HTTP API.

    With --broker, it shows the workers' jobs and hands new ones to them.
    """
    _prepare(place, jobs.crew_for(place, broker, models), create=False, **address).run()


def during(work: Callable[[], bool], place: str, crew: "Crew", **address: Any) -> bool:
    """Serve while a job runs, and afterwards unless it failed and left nothing to show."""
    from cutline_common.index import open_index

    server = _prepare(place, crew, create=True, **address)
    with server.beside() as process:
        succeeded = work()
        with open_index(place) as index:
            if not (succeeded or index.statistics().pictures):
                return False
        click.echo("Still serving. Press Ctrl-C to stop.", err=True)
        with suppress(KeyboardInterrupt):
            process.join()
            return False
    return succeeded


def _prepare(place: str, crew: "Crew", create: bool, **address: Any) -> "Server":
    from cutline.crews import Workers
    from cutline.serving.server import Server

    if isinstance(crew, Workers) and not options.names_index():
        raise click.UsageError("to serve with --broker, name the workers' index with --index")
    server = Server.prepare(place, crew, create, **address)
    click.echo(server.greeting, err=True)
    return server
