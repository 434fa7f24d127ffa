"""Blob storage in an S3 bucket. The standard AWS_* variables give the server and the credentials."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import botocore.session
from botocore import exceptions
from botocore.config import Config

from cutline_common.errors import StoreError, UnavailableError

# The ledger retries with back-off, so a dead server should fail quickly here.
_CONFIG = Config(
    connect_timeout=3,
    read_timeout=6,
    retries={"mode": "standard", "total_max_attempts": 2},
    max_pool_connections=32,
)
_UNREACHABLE = (exceptions.ConnectionError, exceptions.HTTPClientError, exceptions.IncompleteReadError)


class Bucket:
    def __init__(self, place: str) -> None:
        self._place = place
        self._bucket, _, prefix = place.removeprefix("s3://").partition("/")
        self._prefix = f"{prefix.strip('/')}/".lstrip("/")
        self._clients: dict[int, Any] = {}

    def get(self, name: str) -> bytes | None:
        with self._client() as client:
            try:
                return bytes(client.get_object(Bucket=self._bucket, Key=self._prefix + name)["Body"].read())
            except client.exceptions.NoSuchKey:
                return None

    def put(self, name: str, data: bytes) -> None:
        with self._client() as client:
            client.put_object(Bucket=self._bucket, Key=self._prefix + name, Body=data)

    def has(self, name: str) -> bool:
        with self._client() as client:
            try:
                client.head_object(Bucket=self._bucket, Key=self._prefix + name)
            except exceptions.ClientError as error:
                if _status(error) != 404:
                    raise
                return False
            return True

    def delete(self, name: str) -> None:
        with self._client() as client:
            client.delete_object(Bucket=self._bucket, Key=self._prefix + name)

    def names(self, prefix: str) -> Iterator[str]:
        with self._client() as client:
            listing = client.get_paginator("list_objects_v2")
            for page in listing.paginate(Bucket=self._bucket, Prefix=f"{self._prefix}{prefix}/"):
                yield from (item["Key"].removeprefix(self._prefix) for item in page.get("Contents", ()))

    @contextmanager
    def _client(self) -> Iterator[Any]:
        """This process's own client, since a forked one would share its parent's sockets."""
        try:
            if os.getpid() not in self._clients:
                self._clients[os.getpid()] = self._connect()
            yield self._clients[os.getpid()]
        except _UNREACHABLE as error:
            raise UnavailableError(f"cannot reach {self._place}: {error}") from error
        except exceptions.ClientError as error:
            raise self._refusal(error) from error
        except (exceptions.BotoCoreError, ValueError) as error:
            raise StoreError(f"cannot use {self._place}: {' '.join(str(error).split())}") from error

    def _connect(self) -> Any:
        client = botocore.session.Session().create_client("s3", config=_CONFIG)
        # A reply to HEAD has no body, so `has` could not tell a missing bucket from a missing blob.
        client.list_objects_v2(Bucket=self._bucket, Prefix=self._prefix, MaxKeys=1)
        return client

    def _refusal(self, error: Any) -> StoreError:
        status, code = _status(error), error.response["Error"].get("Code")
        if status >= 500 or status == 429 or code == "RequestTimeout":
            return UnavailableError(f"{self._place} is not available just now ({code})")
        if code == "NoSuchBucket":
            return StoreError(f"the bucket {self._bucket} does not exist: create it first")
        if status in (401, 403):
            hint = "check AWS_ACCESS_KEY_ID, AWS_SECRET_ACCESS_KEY and the bucket's policy"
            return StoreError(f"{self._place} refused the credentials ({code}): {hint}")
        return StoreError(f"{self._place} refused a request ({code})")


def _status(error: Any) -> int:
    return int(error.response["ResponseMetadata"]["HTTPStatusCode"])
