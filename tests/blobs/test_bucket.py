"""What a user is told when the bucket cannot be used."""

import socket

import pytest

from cutline_common.blobs import Blobs
from cutline_common.errors import StoreError, UnavailableError


def failure(place):
    with pytest.raises(StoreError) as caught:
        Blobs(place).has("meta", "index")
    assert "\n" not in str(caught.value)
    return caught.value


@pytest.mark.parametrize(
    ("place", "cause"), [("s3://absent/blobs", "absent does not exist"), ("s3://", "Invalid bucket name")]
)
def test_a_wrong_bucket_is_named(s3_place, place, cause):
    error = failure(place)
    assert cause in str(error)
    assert not isinstance(error, UnavailableError)


def test_wrong_credentials_are_not_an_outage(s3_place, monkeypatch):
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "wrong")
    error = failure(s3_place)
    assert "refused the credentials" in str(error)
    assert not isinstance(error, UnavailableError)


def test_missing_credentials_are_named(s3_place, monkeypatch):
    monkeypatch.delenv("AWS_ACCESS_KEY_ID")
    monkeypatch.delenv("AWS_SECRET_ACCESS_KEY")
    assert "credentials" in str(failure(s3_place))


def test_a_server_that_is_down_is_an_outage(s3_place, monkeypatch):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        monkeypatch.setenv("AWS_ENDPOINT_URL", f"http://127.0.0.1:{closed.getsockname()[1]}")
        assert isinstance(failure(s3_place), UnavailableError)
