from contextlib import ExitStack
from functools import partial

import pytest

from tests.support import fetching
from tests.support.awkward_server import AwkwardServer


@pytest.fixture(autouse=True)
def no_proxy_and_no_dns(monkeypatch, dns):
    for name in ("http_proxy", "https_proxy", "all_proxy", "no_proxy"):
        monkeypatch.delenv(name, raising=False)
        monkeypatch.delenv(name.upper(), raising=False)


@pytest.fixture
def dns(monkeypatch):
    """The only names that resolve, each to a list of addresses. `dns.asked` lists the look-ups."""

    class Names(dict):
        asked = []

    async def look_up(host):
        names.asked.append(host)
        if host not in names:
            raise OSError("no such host")
        return names[host]

    names = Names(localhost=["127.0.0.1"])
    monkeypatch.setattr("cutline_fetcher.web.addresses.look_up", look_up)
    return names


@pytest.fixture
def serve():
    with ExitStack() as servers:
        yield lambda *routes, **options: servers.enter_context(AwkwardServer(*routes, **options))


@pytest.fixture
def crawl(tmp_path_factory):
    return partial(fetching.crawl, tmp_path_factory.mktemp("store"))
