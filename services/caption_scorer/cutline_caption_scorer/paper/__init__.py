"""MARIE-3's caption finder (Rowe and Frew, 1998): candidates by lines, and a neuron of seven factors."""

from cutline_caption_scorer.paper.model import PaperModel, published, read_model, score_images
from cutline_caption_scorer.paper.training import train

__all__ = ["PaperModel", "published", "read_model", "score_images", "train"]
