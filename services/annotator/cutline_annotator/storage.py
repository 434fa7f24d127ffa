"""A keyword model's file: an npz of plain arrays, one of which is a JSON header."""

import hashlib
import zipfile
import zlib
from dataclasses import fields, is_dataclass
from pathlib import Path
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray
from pydantic import ValidationError

from cutline_annotator.evidence import Evidence
from cutline_annotator.instances import RegionModel
from cutline_annotator.methods import USUAL_WEIGHTS, Method
from cutline_annotator.mixtures import Gaussians
from cutline_annotator.ridge import Ridge
from cutline_common.errors import ModelError
from cutline_common.model_file import ModelFile, check_kind, kind_of, replacing
from cutline_common.picture import first_fault

MAX_BYTES = 2_000_000_000
Arrays = dict[str, NDArray[Any]]
_DAMAGE = (zipfile.BadZipFile, zlib.error, OSError, EOFError, ValueError, RuntimeError, MemoryError)


class Header(ModelFile):
    kind: Literal["keywords"] = "keywords"
    name: Method
    words: tuple[str, ...]
    weights: tuple[float, ...]
    """One for each factor."""
    intercept: float
    threshold: float | None
    """The score from which a keyword is indexed; None if the model is too unsure to index any."""
    photographs_only: bool = False
    """It has seen no charts or logos, so it would take their white for sky."""
    digest: str
    """Of what was learnt, so that the version changes with it."""


def digest(evidence: Evidence) -> str:
    sha256 = hashlib.sha256()
    for array in _flattened(evidence).values():
        sha256.update(array.tobytes())
    return sha256.hexdigest()


def write(path: Path, header: Header, evidence: Evidence) -> None:
    text = np.frombuffer(header.model_dump_json().encode(), dtype=np.uint8)
    with replacing(path) as draft, draft.open("wb") as file:
        np.savez(file, allow_pickle=False, header=text, **_flattened(evidence))


def read(path: Path) -> tuple[Header, Evidence]:
    check_kind(path, kind_of(path), "keywords")
    try:
        arrays = _arrays(path)
        header = Header.model_validate_json(arrays["header"].tobytes())
        return header, _evidence(header, arrays)
    except KeyError as error:
        raise ModelError(f"{path} is damaged, or not a keyword model: it has no {error.args[0]}") from error
    except ValidationError as error:
        cause = first_fault(error, whole="header")
        raise ModelError(f"{path} is damaged, or from another version of Cutline: {cause}") from error
    except _DAMAGE as error:
        raise ModelError(f"{path} is damaged, or not a keyword model: {error}") from error


def _arrays(path: Path) -> Arrays:
    with zipfile.ZipFile(path) as archive:
        if sum(member.file_size for member in archive.infolist()) > MAX_BYTES:
            raise ValueError(f"it holds more than the limit of {MAX_BYTES // 10**9} GB")
        arrays = {}
        for name in archive.namelist():
            with archive.open(name) as member:
                arrays[name.removesuffix(".npy")] = np.lib.format.read_array(member, allow_pickle=False)
        return arrays


def _flattened(parts: Any, prefix: str = "") -> Arrays:
    arrays: Arrays = {}
    for name, part in vars(parts).items():
        if is_dataclass(part):
            arrays |= _flattened(part, f"{prefix}{name}.")
        elif part is not None:
            arrays[prefix + name] = part
    return arrays


def _evidence(header: Header, arrays: Arrays) -> Evidence:
    def parts(kind: Any, prefix: str, **given: Any) -> Any:
        names = (field.name for field in fields(kind) if field.name not in given)
        return kind(**{name: arrays[prefix + name] for name in names}, **given)

    factors = tuple(USUAL_WEIGHTS[header.name][0])
    if header.factors != factors or len(header.weights) != len(factors):
        raise ValueError(f"the {header.name} method needs the factors {', '.join(factors)}")
    regions = whole = None
    if header.name != "siglip":
        regions = parts(RegionModel, "regions.", gaussians=parts(Gaussians, "regions.gaussians."))
    if "whole picture" in factors:
        whole = parts(Ridge, "whole.")
    evidence = Evidence(
        arrays["priors"], regions, whole, arrays["texts"] if "text match" in factors else None
    )
    if digest(evidence) != header.digest or evidence.priors.shape != (len(header.words),):
        raise ValueError("its arrays do not match its header")
    return evidence
