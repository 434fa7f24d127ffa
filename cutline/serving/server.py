"""The HTTP server, in this process or beside a crawl."""

import multiprocessing
import os
import secrets
import signal
import socket
import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from ipaddress import ip_address
from multiprocessing.process import BaseProcess
from typing import Self

from cutline.crews import Crew
from cutline.serving.backend import is_writable, open_backend
from cutline_common.errors import InputError
from cutline_common.index import open_index
from cutline_common.urls import host_of
from cutline_query_api.context import Settings

LAST_REQUEST_SECONDS = 3


@dataclass(frozen=True)
class Server:
    place: str
    crew: Crew
    listener: socket.socket
    settings: Settings
    greeting: str

    @classmethod
    def prepare(
        cls,
        place: str,
        crew: Crew,
        create: bool,
        host: str,
        port: int,
        token: str | None = None,
        hosts: Sequence[str] = (),
        origins: Sequence[str] = (),
        prefix: str = "",
    ) -> Self:
        """Take the port and check the index, so that neither fails after other work has begun."""
        listener = _listen(host, port)
        with open_index(place, create=create) as index:
            writable = is_writable(index)
        address, port = listener.getsockname()[:2]
        bound = ip_address(address)
        made = secrets.token_urlsafe(24) if bound.is_loopback and not token else None
        name = "localhost" if bound.is_unspecified else f"[{host}]" if ":" in host else host
        link = f"http://{name}:{port}{prefix}/"
        settings = Settings(
            token=(token or made) if writable else None,
            hosts=(*hosts, host_of(link)),
            origins=tuple(origins),
            prefix=prefix,
            public=bool(hosts or origins or prefix or not bound.is_loopback),
        )
        if settings.token:
            editing = f"To make corrections too, open {link}#token={made or 'YOUR-TOKEN'}"
        else:
            editing = "Set CUTLINE_TOKEN to allow corrections." if writable else "The index is read-only."
        return cls(place, crew, listener, settings, f"Serving at {link}\n{editing}")

    def run(self) -> None:
        """Serve until interrupted."""
        import uvicorn

        from cutline_query_api.app import create_app

        with self.listener, suppress(KeyboardInterrupt), open_backend(self.place, self.crew) as backend:
            config = uvicorn.Config(
                create_app(backend, self.settings),
                log_level="warning",
                access_log=False,
                server_header=False,
                proxy_headers=False,
                ws="none",
                lifespan="off",
                timeout_graceful_shutdown=LAST_REQUEST_SECONDS,
            )
            uvicorn.Server(config).run([self.listener])

    @contextmanager
    def beside(self) -> Iterator[BaseProcess]:
        """Serve from a process of its own: the runner forks, which is unsafe where there are threads."""
        context = (
            multiprocessing.get_context("fork")
            if sys.platform == "linux"
            else multiprocessing.get_context("spawn")
        )
        process = context.Process(target=self._run_as_child)
        with self.listener:
            process.start()
        try:
            yield process
        finally:
            process.terminate()
            process.join()

    def _run_as_child(self) -> None:
        threading.Thread(target=_stop_with_the_parent, daemon=True).start()
        with suppress(KeyboardInterrupt):
            self.run()


def _stop_with_the_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os.kill(os.getpid(), signal.SIGTERM)


def _listen(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family, backlog=2048)
    except OSError as error:
        cause = str(error.strerror).partition(" (while")[0]
        raise InputError(
            f"cannot listen on {host}:{port}: {cause}; choose another --host or --port"
        ) from error
    # asyncio sets this only on sockets that it made. Without it, each reply waits 40 ms for an ACK.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
