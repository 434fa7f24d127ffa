"""What the pretrained networks tell: bags of regions, the match of words to pictures, and photographs."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Literal

import numpy as np
from PIL import Image
from scipy.special import expit

from cutline_annotator import networks
from cutline_annotator.bags import Bag, Floats, group_means, unit
from cutline_annotator.cuts import cut_patches
from cutline_common.model_file import ModelFile

MODELS = Path(__file__).parent / "models"
PROMPTS = ("this is a photo of a {}", "a scene with {} in it")
DINOV2_WEIGHT = 0.35
"""DINOv2's share of a whole picture's features, where SigLIP's is 1."""


class PhotoHead(ModelFile):
    """Logistic regression on SigLIP's vector."""

    kind: Literal["photo head"] = "photo head"
    weights: tuple[float, ...]
    intercept: float

    def scores(self, vectors: Floats) -> list[float]:
        return [round(float(score), 4) for score in expit(vectors @ self.weights + self.intercept)]


@cache
def photo_head() -> PhotoHead:
    return PhotoHead.read(MODELS / "photo_head.json", "photo head", ["siglip"])


def photo_scores(images: Sequence[Image.Image]) -> list[float]:
    """The probability that each image is a photograph."""
    return photo_head().scores(networks.siglip_images(images)) if images else []


def describe(images: Sequence[Image.Image]) -> list[Bag]:
    return list(map(bag_of_tokens, networks.siglip_images(images), networks.dinov2_tokens(images)))


def bag_of_tokens(siglip: Floats, dinov2: Floats) -> Bag:
    """A region is the mean of its DINOv2 patches. The whole picture's features begin with SigLIP's."""
    summary, patches = dinov2[0], dinov2[1:]
    layout = cut_patches(patches)
    whole = np.concatenate(
        [siglip, *(DINOV2_WEIGHT * unit(part) for part in (summary, patches.mean(axis=0)))]
    )
    return Bag(unit(group_means(patches, layout.ravel())), layout.astype(np.uint8), whole)


def bag_of_one(siglip: Floats) -> Bag:
    """The picture as its own single region."""
    return Bag(siglip[None], np.zeros((1, 1), dtype=np.uint8), siglip)


def siglip_part(bags: Sequence[Bag]) -> Floats:
    return np.stack([bag.whole[: networks.SIGLIP.width] for bag in bags])


@cache
def vocabulary() -> tuple[str, ...]:
    return tuple((MODELS / "vocabulary.txt").read_text(encoding="utf-8").splitlines())


def embed_words(words: Sequence[str]) -> Floats:
    texts = networks.siglip_texts([prompt.format(word) for word in words for prompt in PROMPTS])
    return unit(texts.reshape(len(words), len(PROMPTS), -1).sum(axis=1))


@cache
def embedded_words() -> dict[str, Floats]:
    """The words that need no pass of the network: the built-in ones, and any that this process has met."""
    return dict(zip(vocabulary(), np.load(MODELS / "vocabulary.npy").astype(np.float32), strict=True))


def word_vectors(words: Sequence[str]) -> Floats:
    """A vector for each word, whose product with a picture's vector says how well they match.

    What all words share is taken out, by whitening against the built-in vocabulary. So a word's match does
    not depend on which other words were asked for.
    """
    known = embedded_words()
    built_in = np.stack([known[word] for word in vocabulary()])
    if new := [word for word in words if word not in known]:
        known.update(zip(new, embed_words(new), strict=True))
    spread = np.cov(built_in.T)
    damping = np.eye(len(spread)) + spread / (16 * spread.diagonal().mean())
    centred = np.stack([known[word] for word in words]) - built_in.mean(axis=0)
    return 100 * np.linalg.solve(damping, centred.T).T.astype(np.float32)
