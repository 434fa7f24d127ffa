"""Which addresses a request may reach, and which hosts get the user's headers."""

from functools import lru_cache
from typing import NamedTuple

from cutline_common.errors import RefusedError, TransientError
from cutline_common.messages import Job
from cutline_common.urls import host_of, is_web
from cutline_fetcher.sources import web_address
from cutline_fetcher.web.addresses import Addresses, Zone

MAX_URL_LENGTH = 4000


class Access(NamedTuple):
    """The rights of whatever gave us an address; see `Trail`."""

    home: str = ""
    inside: bool = False


class Route(NamedTuple):
    """An address that passed the guard, and how to reach it."""

    url: str
    origin: str
    zone: Zone
    proxy: str | None
    named: bool
    access: Access
    """The rights of the addresses that its reply gives."""


def origin_of(url: str) -> str:
    """URLs here are normalised, so the origin is all that stands before the third slash."""
    return "/".join(url.split("/", 3)[:3])


def site_key(url: str) -> str:
    """Two addresses are on one site if they differ at most in scheme and `www.`."""
    return origin_of(url).partition("://")[2].removeprefix("www.")


class Guard:
    def __init__(self, job: Job, addresses: Addresses) -> None:
        self._job = job
        self._addresses = addresses
        self._origins = {origin_of(web_address(source) or source) for source in job.sources if is_web(source)}
        self._sites = set(map(site_key, self._origins))
        self._proxy = lru_cache(1000)(self._find_proxy)

    async def route(self, url: str, access: Access) -> Route:
        if len(url) > MAX_URL_LENGTH:
            raise RefusedError("address too long", f"over {MAX_URL_LENGTH} characters")
        origin = origin_of(url)
        host = _checked_host(origin)
        proxy = self._proxy(origin)
        try:
            zone = (await self._addresses.find(host)).zone
        except TransientError:
            # On many networks only the proxy can resolve outside names.
            if proxy is None or not self._job.trusted:
                raise
            zone = "public"
        chosen = site_key(url) in self._sites or site_key(url) == site_key(access.home)
        if zone != "public" and not (self._job.trusted and (chosen or (access.inside and zone != "special"))):
            raise RefusedError("private address", host)
        # A login may follow an upgrade to https, but not the reverse, and goes to no other host or port.
        named = any(
            each in self._origins or each == access.home
            for each in (origin, origin.replace("https://", "http://", 1))
        )
        return Route(url, origin, zone, proxy, named, Access(access.home, zone != "public"))

    def _find_proxy(self, origin: str) -> str | None:
        from urllib.request import getproxies, proxy_bypass

        scheme, _, host = origin.partition("://")
        proxy = self._job.proxy if self._job.trusted else None
        if not proxy and (proxies := getproxies()) and not proxy_bypass(host):
            proxy = proxies.get(scheme) or proxies.get("all")
        if proxy and "://" in proxy and not is_web(proxy.lower()):
            raise RefusedError("proxy failed", "only http:// and https:// proxies work")
        return f"http://{proxy}" if proxy and "://" not in proxy else proxy


@lru_cache(1000)
def _checked_host(origin: str) -> str:
    if "@" in origin:
        raise RefusedError("password in the address", "send it with --header 'Authorization: ...' instead")
    if not is_web(origin) or not (host := host_of(origin)):
        raise RefusedError("not a web address")
    return host.strip("[]")
