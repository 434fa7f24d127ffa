"""Find the photographs on web pages and the text that describes each one."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from cutline._extract import extract
    from cutline._index import Index
    from cutline_common.errors import CutlineError
    from cutline_common.index.records import Hit
    from cutline_common.picture import Picture

__all__ = ["CutlineError", "Hit", "Index", "Picture", "extract"]

# Each name loads when it is first used, so that the command line starts quickly.
_HOMES = {
    "CutlineError": "cutline_common.errors",
    "Hit": "cutline_common.index.records",
    "Index": "cutline._index",
    "Picture": "cutline_common.picture",
    "extract": "cutline._extract",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'cutline' has no attribute {name!r}")
    globals()[name] = getattr(import_module(_HOMES[name]), name)
    return globals()[name]


def __dir__() -> list[str]:
    return __all__
