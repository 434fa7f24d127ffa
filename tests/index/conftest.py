import pytest

from cutline_common.index import open_index


@pytest.fixture
def index(place):
    with open_index(place, create=True) as opened:
        yield opened
