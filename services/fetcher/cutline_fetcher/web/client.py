"""Single requests with aiohttp, each under a deadline and a byte cap. Slow to import, so imported late."""

import os
import socket
import time
from collections.abc import Mapping
from email.utils import mktime_tz, parsedate_tz
from tempfile import SpooledTemporaryFile

import aiohttp
from aiohttp.abc import AbstractResolver, ResolveResult
from yarl import URL

from cutline_common.errors import RefusedError, TransientError
from cutline_common.messages import Validators
from cutline_common.urls import resolve
from cutline_fetcher.documents import MEGABYTE, too_large
from cutline_fetcher.web.addresses import Addresses
from cutline_fetcher.web.guard import Route
from cutline_fetcher.web.reply import Ask, Reply

USER_AGENT = "Cutline/0.1 (image search indexer; obeys robots.txt)"
CONNECT_SECONDS = 5
SILENCE_SECONDS = 15
DEADLINE_SECONDS = 30
MAX_HEADER_BYTES = 64 * 1024
_SHORT_BODY = 64 * 1024


class _Resolver(AbstractResolver):
    def __init__(self, addresses: Addresses) -> None:
        self._addresses = addresses

    async def resolve(
        self, host: str, port: int = 0, family: socket.AddressFamily = socket.AF_INET
    ) -> list[ResolveResult]:
        return [
            ResolveResult(
                hostname=host,
                host=address,
                port=port,
                family=socket.AF_INET6 if ":" in address else socket.AF_INET,
                proto=0,
                flags=socket.AI_NUMERICHOST | socket.AI_NUMERICSERV,
            )
            for address in (await self._addresses.find(host)).addresses
        ]

    async def close(self) -> None:
        pass


class Client:
    def __init__(self, addresses: Addresses) -> None:
        self._session = aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(
                limit=0, resolver=_Resolver(addresses), use_dns_cache=False, keepalive_timeout=5
            ),
            cookie_jar=aiohttp.DummyCookieJar(),
            headers={"User-Agent": USER_AGENT},
            timeout=aiohttp.ClientTimeout(
                total=DEADLINE_SECONDS, connect=CONNECT_SECONDS, sock_read=SILENCE_SECONDS
            ),
            max_line_size=MAX_HEADER_BYTES,
            max_field_size=MAX_HEADER_BYTES,
        )

    async def close(self) -> None:
        await self._session.close()

    async def get(self, route: Route, ask: Ask, headers: Mapping[str, str]) -> Reply:
        try:
            async with self._session.get(
                URL(route.url, encoded=True),
                headers={"Accept": ask.accept, **_conditions(ask.validators), **headers},
                proxy=route.proxy,
                allow_redirects=False,
            ) as response:
                return await _read(route.url, response, ask)
        except (aiohttp.ClientError, OSError, ValueError) as error:
            raise _explained(error) from error


def _conditions(validators: Validators | None) -> dict[str, str]:
    if validators is None:
        return {}
    conditions = {"If-None-Match": validators.etag, "If-Modified-Since": validators.last_modified}
    return {name: value for name, value in conditions.items() if value}


async def _read(url: str, response: aiohttp.ClientResponse, ask: Ask) -> Reply:
    headers, status = response.headers, response.status
    etag, modified = (_plain(headers.get(name)) for name in ("ETag", "Last-Modified"))
    location = headers.get("Location") if status in (301, 302, 303, 307, 308) else None
    content_type = headers.get("Content-Type", "").lower()
    body = b""
    if status == 200 and etag and ask.validators and ask.validators.etag == etag:
        status = 304  # The server ignored the condition.
    elif status in (200, 203):
        body = await _body(response, ask)
    elif 0 < (response.content_length or 0) < _SHORT_BODY and "Content-Encoding" not in headers:
        await response.content.readany()  # A short reply that is read leaves its connection fit for reuse.
    return Reply(
        status=status,
        body=body,
        content_type=content_type,
        location=location and resolve(url, _escaped(location)),
        validators=Validators(etag=etag, last_modified=modified) if etag or modified else None,
        robots_tags=tuple(map(_escaped, headers.getall("X-Robots-Tag", ()))),
        retry_after=_seconds(headers.get("Retry-After", "")),
    )


async def _body(response: aiohttp.ClientResponse, ask: Ask) -> bytes:
    # Large bodies wait on disk until they are whole, so that many at once do not fill memory.
    with SpooledTemporaryFile(MEGABYTE) as spool:
        while spool.tell() <= ask.limit and (chunk := await response.content.readany()):
            if not spool.tell() and not ask.wanted(chunk):
                return b""
            if (response.content_length or 0) > ask.limit and not ask.truncate:
                raise too_large(ask.limit)
            spool.write(chunk)
        size = spool.tell()
        if size > ask.limit and not ask.truncate:
            raise too_large(ask.limit)
        spool.seek(0)
        return spool.read(min(size, ask.limit))


def _plain(value: str | None) -> str | None:
    """A validator is sent back as it came, which is safe only for printable ASCII."""
    return value if value and value.isascii() and value.isprintable() and len(value) < 500 else None


def _escaped(header: str) -> str:
    """aiohttp gives bytes that are not UTF-8 as surrogates; a browser percent-encodes them."""
    return "".join(f"%{ord(each) - 0xDC00:02X}" if "\udc80" <= each <= "\udcff" else each for each in header)


def _seconds(retry_after: str) -> float | None:
    if retry_after.isdecimal():
        return float(retry_after[:9])
    try:
        date = parsedate_tz(retry_after)
        return None if date is None else max(0.0, mktime_tz(date) - time.time())
    except (ValueError, OverflowError):
        return None


def _explained(error: Exception) -> RefusedError:
    match error:
        case aiohttp.ClientSSLError():
            return RefusedError("TLS error", str(error.__cause__ or error))
        case aiohttp.ClientProxyConnectionError():
            return TransientError("proxy failed", "cannot connect to it")
        case aiohttp.ClientHttpProxyError():
            # The error's own text may hold the proxy's password.
            return TransientError("proxy failed", f"HTTP {error.status}")
        case aiohttp.ClientConnectorError():
            return TransientError("cannot connect", os.strerror(error.errno) if error.errno else "")
        case aiohttp.ConnectionTimeoutError():
            return TransientError("cannot connect", f"no answer in {CONNECT_SECONDS} s")
        case aiohttp.SocketTimeoutError():
            return TransientError("timed out", f"silent for {SILENCE_SECONDS} s")
        case TimeoutError():
            return RefusedError("too slow", f"not finished in {DEADLINE_SECONDS} s")
        case ValueError():
            return RefusedError("bad request", "the address, proxy or a header cannot be sent")
        case _:
            return TransientError("broken reply", " ".join(str(error).split())[:200])
