"""Requests to OpenSearch, with its failures as Cutline's errors."""

import json
import logging
import os
import re
from collections.abc import Iterable, Iterator
from typing import Any
from urllib.parse import unquote, urlsplit

from opensearchpy import ConnectionError, OpenSearch, SerializationError, SSLError, TransportError

from cutline_common.errors import InputError, StoreError, UnavailableError

Json = dict[str, Any]
Action = tuple[Json, Json | None]

_CHUNK = 5_000_000
_QUICK_SECONDS, _SLOW_SECONDS = 5, 60
_NAME = re.compile(r"[a-z0-9][a-z0-9_.-]{0,199}")

# The client logs each failed request with a traceback; here a failure is raised, or expected.
logging.getLogger("opensearch").setLevel(logging.ERROR)


class Cluster:
    def __init__(self, place: str) -> None:
        try:
            url = urlsplit(place)
            host, port = url.hostname, url.port
        except ValueError:
            # The cause would quote the URL, and a password in it.
            raise InputError("the OpenSearch URL is malformed; percent-encode any password in it") from None
        prefix, _, self.name = url.path.rstrip("/").rpartition("/")
        if not host or "@" in url.path + url.query + url.fragment or not _NAME.fullmatch(self.name):
            raise InputError(
                "an OpenSearch URL must end in a lower-case index name, as http://localhost:9200/photos does"
            )
        self.place = f"{url.scheme}://{url.netloc.rpartition('@')[2]}{prefix}/{self.name}"
        user = unquote(url.username or "") or os.environ.get("CUTLINE_OPENSEARCH_USER")
        password = unquote(url.password or "") or os.environ.get("CUTLINE_OPENSEARCH_PASSWORD", "")
        secure = url.scheme == "https"
        authority = os.environ.get("CUTLINE_OPENSEARCH_CA") or None
        if secure and authority and not os.access(authority, os.R_OK):
            raise InputError(f"cannot read {authority}, which CUTLINE_OPENSEARCH_CA names")
        self._client = OpenSearch(
            [
                {
                    "host": host,
                    "port": port or (443 if secure else 80),
                    "url_prefix": prefix,
                    "use_ssl": secure,
                }
            ],
            http_auth=(user, password) if user else None,
            ca_certs=authority,
            max_retries=1,
            pool_maxsize=32,
        )

    def close(self) -> None:
        self._client.close()

    def request(
        self, method: str, path: str, body: object = None, quick: bool = False, allow: tuple[int, ...] = ()
    ) -> Json:
        """`allow` lists the error statuses whose replies are returned."""
        options = {"request_timeout": _QUICK_SECONDS if quick else _SLOW_SECONDS, "ignore": allow}
        try:
            reply = self._client.transport.perform_request(method, path, params=options, body=body)
        except SSLError as error:
            raise StoreError(
                f"TLS to {self.place} failed: {error.error}. "
                "CUTLINE_OPENSEARCH_CA can name a certificate to trust"
            ) from error
        except ConnectionError as error:
            raise UnavailableError(f"cannot reach OpenSearch at {self.place}: {_cause(error)}") from error
        except TransportError as error:
            raise self.failure(int(error.status_code), str(error.error)) from error
        except SerializationError as error:
            raise StoreError(f"{self.place} does not answer as OpenSearch does") from error
        if not isinstance(reply, dict):
            raise StoreError(f"{self.place} does not answer as OpenSearch does")
        return self._whole(reply)

    def _whole(self, reply: Json) -> Json:
        if reply.get("_shards", {}).get("failed") or reply.get("timed_out"):
            raise UnavailableError(f"part of the index at {self.place} did not answer")
        return reply

    def failure(self, status: int, cause: object) -> StoreError:
        if status in (401, 403):
            return StoreError(
                f"OpenSearch at {self.place} refuses access ({status}): "
                "check CUTLINE_OPENSEARCH_USER and CUTLINE_OPENSEARCH_PASSWORD"
            )
        kind = UnavailableError if status == 429 or status >= 500 else StoreError
        return kind(f"OpenSearch at {self.place} answered {status}: {' '.join(str(cause).split())[:300]}")

    def search(self, alias: str, body: Json) -> Json:
        return self.request("POST", f"/{alias}/_search", body)

    def searches(self, alias: str, bodies: Iterable[Json]) -> list[Json]:
        """They run side by side, and their answers are cached until the index changes."""
        lines = "".join(_chunks(({"request_cache": True}, body) for body in bodies))
        replies = self.request("POST", f"/{alias}/_msearch", lines)["responses"]
        for reply in replies:
            if "error" in reply:
                raise self.failure(reply["status"], reply["error"].get("reason"))
        return list(map(self._whole, replies))

    def bulk(self, alias: str, actions: Iterable[Action]) -> list[Json | None]:
        """Each action's outcome: None where a newer version stood in its way. Any other failure is raised."""
        outcomes: list[Json | None] = []
        for chunk in _chunks(actions):
            path = f"/{alias}/_bulk?require_alias=true&filter_path={_BULK_REPLY}"
            for item in self.request("POST", path, chunk)["items"]:
                (outcome,) = item.values()
                if outcome["status"] != 409 and "error" in outcome:
                    raise self.failure(outcome["status"], outcome["error"].get("reason"))
                outcomes.append(None if outcome["status"] == 409 else outcome)
        return outcomes


_BULK_REPLY = ",".join(
    f"items.*.{name}" for name in ("status", "error", "_seq_no", "_primary_term", "_version")
)


def _cause(error: ConnectionError) -> str:
    found = re.search(r"\[Errno -?\d+\] ([\w ]+)", str(error.error))
    return found[1] if found else "no answer"


def _chunks(actions: Iterable[Action]) -> Iterator[str]:
    lines: list[str] = []
    size = 0
    for action in actions:
        lines.append("".join(json.dumps(part) + "\n" for part in action if part is not None))
        size += len(lines[-1])
        if size >= _CHUNK:
            yield "".join(lines)
            lines, size = [], 0
    if lines:
        yield "".join(lines)
