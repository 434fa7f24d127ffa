"""MARIE-3's neuron: a weighted sum of factors, each through a sigmoid, trained by the Adaline rule."""

import math
import random
from collections.abc import Sequence

THRESHOLD = 1.0


def sigmoid(x: float, centre: float, spread: float) -> float:
    """The form that gives the paper's numbers; the one that it prints does not."""
    return (math.tanh((x - centre) / spread) + 1) / 2


def output(weights: Sequence[float], inputs: Sequence[float]) -> float:
    return sum(weight * value for weight, value in zip(weights, inputs, strict=True))


def adaline(
    weights: Sequence[float],
    examples: Sequence[tuple[Sequence[float], bool]],
    rate: float = 0.02,
    epochs: int = 30,
) -> tuple[float, ...]:
    """After each wrong decision, move each weight by rate x deviation from the threshold x its input."""
    trained, order, shuffler = list(weights), list(examples), random.Random(0)
    for _ in range(epochs):
        shuffler.shuffle(order)
        for inputs, wanted in order:
            deviation = THRESHOLD - output(trained, inputs)
            if (deviation <= 0) != wanted:
                trained = [w + rate * deviation * value for w, value in zip(trained, inputs, strict=True)]
    return tuple(trained)
