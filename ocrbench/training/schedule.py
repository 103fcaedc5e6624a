"""What a training job is told."""

import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

BATCHES_SORTED_TOGETHER = 8


@dataclass(frozen=True)
class Step:
    """A finished training step."""

    done: int
    total: int
    loss: float


@dataclass(frozen=True)
class Recipe:
    """The model to start from, by Hub name or folder, and how to train it. `epochs` may be a fraction.

    `bilstm` and `crf` are a tagger's optional layers, and None for a model that can have neither.
    """

    base: str
    epochs: float
    learning_rate: float
    batch_size: int
    bilstm: bool | None = field(default=None, kw_only=True)
    crf: bool | None = field(default=None, kw_only=True)


@dataclass(frozen=True)
class Training(Recipe):
    """A recipe as it is carried out, into the folder `out`."""

    out: Path
    seed: int = 0
    on_step: Callable[[Step], None] = lambda step: None

    def batches(self, lengths: Sequence[int]) -> list[list[int]]:
        """Every step's examples, by index. Like lengths go together, so that little is spent on padding."""
        shuffler = random.Random(self.seed)
        pool = self.batch_size * BATCHES_SORTED_TOGETHER
        steps = max(1, round(self.epochs * -(-len(lengths) // self.batch_size)))
        planned: list[list[int]] = []
        while len(planned) < steps:
            order = shuffler.sample(range(len(lengths)), len(lengths))
            for start in range(0, len(order), pool):
                order[start : start + pool] = sorted(order[start : start + pool], key=lengths.__getitem__)
            epoch = [
                order[start : start + self.batch_size] for start in range(0, len(order), self.batch_size)
            ]
            planned += shuffler.sample(epoch, len(epoch))
        return planned[:steps]
