"""The pretrained networks of the `vision` extra. Nothing else in Cutline touches torch."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from importlib.util import find_spec
from typing import Any

import numpy as np
from PIL import Image

from cutline_annotator.bags import Floats, Indices, unit
from cutline_common.errors import MissingExtraError, ModelError

BATCH = 16
SIDE = 224
TEXT_LENGTH = 64
"""SigLIP reads its last position, so every text is padded to the length that it was trained with."""


@dataclass(frozen=True)
class Source:
    hub_name: str
    variable: str
    """The environment variable that names a folder, or another hub name, with the same weights."""
    width: int

    @property
    def place(self) -> str:
        return os.environ.get(self.variable) or self.hub_name


SIGLIP = Source("google/siglip-base-patch16-224", "CUTLINE_SIGLIP", 768)
DINOV2 = Source("facebook/dinov2-small", "CUTLINE_DINOV2", 384)
_SIGLIP_COLOURS = [0.5] * 3, [0.5] * 3


def require_extra() -> None:
    if not all(map(find_spec, ("torch", "transformers", "sentencepiece"))):
        raise MissingExtraError("vision", "A pretrained model")


def siglip_images(images: Sequence[Image.Image]) -> Floats:
    """One unit vector for each picture."""
    network = _network(SIGLIP, "SiglipVisionModel")
    return unit(_run(network, _pixels(images, *_SIGLIP_COLOURS), "pooler_output"))


def siglip_regions(image: Image.Image, cut: Callable[[Floats], Indices]) -> tuple[Floats, Indices]:
    """Cut a picture's patches into regions, and pool each alone into a unit vector like a picture's."""
    network = _network(SIGLIP, "SiglipVisionModel")
    patches = _run(network, _pixels([image], *_SIGLIP_COLOURS), "last_hidden_state")[0]
    layout = cut(patches)
    parts = [patches[None, layout.ravel() == region] for region in range(layout.max() + 1)]
    return unit(np.concatenate([_run(network.head, part, slice(None)) for part in parts])), layout


def siglip_texts(texts: Sequence[str]) -> Floats:
    """One unit vector for each text, in the same space as the pictures."""
    network = _network(SIGLIP, "SiglipTextModel")
    with _loading(SIGLIP) as transformers:
        tokenizer = transformers.AutoTokenizer.from_pretrained(SIGLIP.place)
    tokens = tokenizer(list(texts), padding="max_length", max_length=TEXT_LENGTH, truncation=True)
    return unit(_run(network, np.array(tokens["input_ids"]), "pooler_output"))


def dinov2_tokens(images: Sequence[Image.Image]) -> Floats:
    """For each picture, its class token and then its 256 patches."""
    pixels = _pixels(images, [0.485, 0.456, 0.406], [0.229, 0.224, 0.225])
    return _run(_network(DINOV2, "Dinov2Model"), pixels, "last_hidden_state")


def _pixels(images: Sequence[Image.Image], mean: list[float], spread: list[float]) -> Floats:
    squares = [image.convert("RGB").resize((SIDE, SIDE), Image.Resampling.BICUBIC) for image in images]
    scaled: Floats = (np.array(squares, dtype=np.float32) / 255 - np.array(mean, "f")) / np.array(spread, "f")
    return scaled.transpose(0, 3, 1, 2)


def _run(network: Any, inputs: Floats, output: str | slice) -> Floats:
    import torch

    weights = next(network.parameters())
    results = []
    with torch.inference_mode():
        for batch in torch.from_numpy(inputs).split(BATCH):
            batch = batch.to(weights.device, weights.dtype if batch.is_floating_point() else batch.dtype)
            results.append(network(batch)[output].float().cpu().numpy())
    return np.concatenate(results)


def _network(source: Source, architecture: str) -> Any:
    return _loaded(source, source.place, architecture)


@cache
def _loaded(source: Source, place: str, architecture: str) -> Any:
    with _loading(source) as transformers:
        import torch

        gpu = torch.cuda.is_available()
        # bfloat16 is several times faster where the hardware has it, and far slower where it is emulated.
        native = (
            torch.cuda.is_bf16_supported(False) if gpu else torch.cpu.get_capabilities().get("avx512_bf16")
        )
        network, report = getattr(transformers, architecture).from_pretrained(
            place, dtype=torch.bfloat16 if native else torch.float32, output_loading_info=True
        )
    # transformers fills missing weights at random, which would give confident nonsense.
    if report["missing_keys"] or network.config.hidden_size != source.width:
        raise ModelError(f"{source.place} ({source.variable}) does not hold the weights of {source.hub_name}")
    return network.to("cuda" if gpu else "cpu").eval()


@contextmanager
def _loading(source: Source) -> Iterator[Any]:
    require_extra()
    import transformers
    from safetensors import SafetensorError  # type: ignore[import-not-found, import-untyped, unused-ignore]

    transformers.logging.set_verbosity_error()  # It lists the other tower's weights as unexpected.
    transformers.logging.disable_progress_bar()
    try:
        yield transformers
    except (OSError, ValueError, RuntimeError, SafetensorError) as error:
        cause = str(error).partition("\n")[0].rstrip(".")
        raise ModelError(
            f"cannot load {source.place}: {cause}. With a network, run `hf download {source.hub_name} "
            f"--local-dir FOLDER`, then set {source.variable}=FOLDER"
        ) from error
