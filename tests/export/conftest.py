import pytest
from click.testing import CliRunner

from cutline.commands.export import command
from tests.export.filling import fill


@pytest.fixture(scope="session")
def collection(tmp_path_factory):
    return fill(str(tmp_path_factory.mktemp("export") / "index"))


@pytest.fixture
def export(collection):
    def run(*arguments, place=collection):
        return CliRunner().invoke(command, ["--index", place, *map(str, arguments)], catch_exceptions=False)

    return run
