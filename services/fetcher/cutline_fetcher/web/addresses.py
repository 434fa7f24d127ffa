"""Where a host lies: on the public internet, or somewhere that a public page must not send us."""

import asyncio
import socket
import time
from concurrent.futures import ThreadPoolExecutor
from functools import cache, partial
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network
from typing import Literal, NamedTuple

from cutline_common.errors import TransientError

LOOKUP_SECONDS = 8
KEEP_SECONDS = 60

Zone = Literal["public", "private", "loopback", "special"]
"""`special` is link-local (where cloud metadata lives), multicast and reserved."""

_ZONES: tuple[Zone, ...] = ("public", "private", "loopback", "special")
_NAT64 = ip_network("64:ff9b::/96")


class Host(NamedTuple):
    zone: Zone
    addresses: tuple[str, ...]


def zone_of(text: str) -> Zone:
    address = ip_address(text)
    if isinstance(address, IPv6Address):
        translated = IPv4Address(int(address) & 0xFFFFFFFF) if address in _NAT64 else None
        address = address.ipv4_mapped or address.sixtofour or translated or address
    if address.is_loopback or address.is_unspecified:
        return "loopback"
    if address.is_link_local or address.is_multicast or address.is_reserved:
        return "special"
    site_local = isinstance(address, IPv6Address) and address.is_site_local
    return "public" if address.is_global and not site_local else "private"


@cache
def _resolvers() -> ThreadPoolExecutor:
    """The loop's own few threads may all be reading archives, while a look-up's time runs out."""
    return ThreadPoolExecutor(32)


async def look_up(host: str) -> list[str]:
    ask = partial(socket.getaddrinfo, host, None, type=socket.SOCK_STREAM)
    answers = await asyncio.get_running_loop().run_in_executor(_resolvers(), ask)
    return [str(answer[4][0]) for answer in answers]


class Addresses:
    """Resolves for the guard and for the connector alike.

    A host stays in the zone where it was first seen, so DNS cannot move it between check and connection.
    """

    def __init__(self) -> None:
        self._zones: dict[str, Zone] = {}
        self._answers: dict[str, asyncio.Task[Host | None]] = {}
        self._since = time.monotonic()

    async def find(self, host: str) -> Host:
        if time.monotonic() - self._since > KEEP_SECONDS:
            self._answers, self._since = {}, time.monotonic()
        if host not in self._answers:
            self._answers[host] = asyncio.create_task(self._find(host))
        if (found := await asyncio.shield(self._answers[host])) is None:
            raise TransientError("host not found", host)
        return found

    async def _find(self, host: str) -> Host | None:
        try:
            addresses = [str(ip_address(host))]
        except ValueError:
            try:
                addresses = await asyncio.wait_for(look_up(host), LOOKUP_SECONDS)
            except (OSError, UnicodeError):
                return None
        zones = {address: zone_of(address) for address in addresses}
        zone = self._zones.setdefault(host, min(zones.values(), key=_ZONES.index))
        kept = tuple(address for address in zones if zones[address] == zone)
        return Host(zone, kept) if kept else None
