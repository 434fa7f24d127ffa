import pytest
import redis


def test_a_killed_redis_comes_back_with_its_port_and_data(own_stack):
    url = own_stack.start("redis")["CUTLINE_BROKER"]
    with redis.Redis.from_url(url) as client:
        client.set("kept", "yes")
        own_stack.kill("redis")
        with pytest.raises(redis.ConnectionError):
            client.ping()
        assert own_stack.start("redis")["CUTLINE_BROKER"] == url
        assert client.get("kept") == b"yes"
