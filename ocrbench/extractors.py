"""The classes that extractor plugins subclass, and what they are given and return."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar, Final, Literal

from ocrbench.components import Component
from ocrbench.documents import Concept, Labels, Mention, Pair
from ocrbench.training.schedule import Recipe, Training

Task = Literal["fields", "symptoms"]
FIELDS: Final = "fields"
SYMPTOMS: Final = "symptoms"


@dataclass(frozen=True)
class Query:
    """A field to ask for. `question` is empty where the user wrote none."""

    key: str
    question: str = ""
    aliases: tuple[str, ...] = ()


@dataclass(frozen=True)
class Passage:
    """A truth or a reading: the extractor is not told which. `queries` is empty unless it `needs_keys`."""

    text: str
    queries: tuple[Query, ...] = ()


@dataclass(frozen=True)
class Extraction:
    """The pairs or the mentions in a passage. The host looks in the text for the spans that pairs lack.

    `concepts` may name the mentions' codes, for the report.

    `error` says that the extractor's answer was unusable, wholly or in part, as invalid JSON is. That is
    counted as a failure and is not asked again.
    """

    pairs: tuple[Pair, ...] = ()
    error: str | None = None
    mentions: tuple[Mention, ...] = ()
    concepts: tuple[Concept, ...] = ()


class Extractor(Component, ABC):
    """Finds fields or symptoms in text."""

    task: ClassVar[Task] = FIELDS
    """Whether it is scored on its `pairs` ("fields") or on its `mentions` ("symptoms")."""
    needs_keys: ClassVar[bool] = False
    """Whether it answers a passage's `queries` instead of discovering keys."""

    def batch_size(self) -> int:
        """How many passages `extract` takes at once. Each batch is saved as soon as it is done."""
        return 8

    def load(self) -> None:
        """Load libraries and models. Not called when there is nothing new to read."""

    @abstractmethod
    def extract(self, passages: Sequence[Passage]) -> Sequence[Extraction | Exception]:
        """One result for each passage. An exception, returned for one or raised for all, is retried later."""


class TrainableExtractor(Extractor, ABC):
    """An extractor that `ocrbench train` can fine-tune. Its `model` option takes the folder that it wrote."""

    recipe: ClassVar[Recipe]

    @classmethod
    @abstractmethod
    def train(cls, texts: Sequence[tuple[str, Labels]], training: Training) -> None:
        """Learn from labelled texts, and save the model in `training.out`."""
