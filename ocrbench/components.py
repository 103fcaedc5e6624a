"""The classes that plugins subclass.

Import heavy libraries inside methods: the host imports every plugin just to list it.
"""

from __future__ import annotations

import importlib.metadata
import shlex
import sys
from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar

import pydantic

from ocrbench.errors import InputError

if TYPE_CHECKING:
    from ocrbench.documents import Dataset
    from ocrbench.pages import Example, Page
    from ocrbench.readings import Reading


class Options(pydantic.BaseModel):
    """Typed options. They are written to the run folder, so take a key by its environment variable's name."""

    model_config = pydantic.ConfigDict(
        extra="forbid", frozen=True, defer_build=True, coerce_numbers_to_str=True, allow_inf_nan=False
    )


_Options = Options  # the name is shadowed inside components


@dataclass(frozen=True)
class Problem:
    """Why a component cannot run here, and the command that fixes it."""

    reason: str
    fix: str


def pip_install(*requirements: str) -> str:
    """The command that installs into the environment that ocrbench runs in."""
    return shlex.join([sys.executable, "-m", "pip", "install", *requirements])


class Component:
    """What engines, filters, dataset sources and extractors share. The docstring's first line is listed."""

    name: ClassVar[str]
    libraries: ClassVar[tuple[str, ...]] = ()
    """Distributions it needs. They are checked by `problem` and their versions make the `fingerprint`."""
    neutral_options: ClassVar[tuple[str, ...]] = ()
    """Options that cannot change the output, so that changing them keeps what was read."""

    Options: ClassVar[type[_Options]] = _Options
    """Override it with a nested class, and declare `options: Options` for type checkers."""
    options: _Options

    def __init__(self, /, **options: object) -> None:
        try:
            self.options = self.Options.model_validate(options)
        except pydantic.ValidationError as error:
            known = ", ".join(self.Options.model_fields) or "none"
            # Values are left out: one may be a key typed in the wrong place.
            faults = "; ".join(
                f"unknown option {fault['loc'][0]!r}"
                if fault["type"] == "extra_forbidden"
                else ": ".join([*map(str, fault["loc"]), fault["msg"]])
                for fault in error.errors()
            )
            raise InputError(f"{self.name}: {faults} (its options: {known})") from None

    @classmethod
    def problem(cls) -> Problem | None:
        """What keeps it from running on this machine, whatever its options. Must be quick."""
        missing = [name for name in cls.libraries if not any(importlib.metadata.distributions(name=name))]
        return Problem(f"{', '.join(missing)} not installed", pip_install(*missing)) if missing else None

    def fingerprint(self) -> dict[str, str]:
        """Versions of whatever shapes the output, apart from the options and the plugin's own code.

        Called once before any page is read, so it may raise InputError for options that cannot work.
        """
        return {name: importlib.metadata.version(name) for name in self.libraries}


class Engine(Component, ABC):
    """An OCR engine. It is loaded and used in worker processes, one page at a time."""

    takes_example: ClassVar[bool] = False
    """Whether `read` learns from an example. For other engines the host adapts the 0-shot reading."""
    uses_gpu: ClassVar[bool] = False
    """Whether it computes on a GPU where there is one. A cluster runs it once on each worker with one."""

    def workers(self, cores: int) -> int:
        """How many copies to run at once, unless the user says otherwise."""
        return cores

    def load(self, threads: int) -> None:
        """Load libraries and models, to compute on at most `threads` threads. Not timed."""

    def warm_up(self, page: Page) -> None:
        """Pay first-call costs outside the timing. Do nothing here if a call costs money."""
        self.read(page)

    @abstractmethod
    def read(self, page: Page, example: Example | None = None) -> Reading:
        """The page's text: empty for a blank page. Raise if it could not be read."""


class Filter(Component, ABC):
    """A change to a page, before an engine sees it. The same page and options give the same result."""

    @abstractmethod
    def apply(self, page: Page) -> Page:
        """A new page, or `page` itself where nothing needs doing. Never alters `page`."""


@dataclass(frozen=True)
class Severity:
    """The option that says how strong an artifact is, and the levels that a sweep tries, mildest first."""

    option: str
    unit: str
    levels: tuple[float, ...]


class Artifact(Filter, ABC):
    """A filter that degrades a page as scanners, faxes and cameras do."""

    severity: ClassVar[Severity]


class DatasetSource(Component, ABC):
    """A kind of dataset."""

    fallback: ClassVar[bool] = False
    """Whether to be asked only after the other sources, as a source that takes any folder must."""

    @classmethod
    @abstractmethod
    def accepts(cls, location: str) -> bool:
        """Whether `location`, the DATASET argument less its options, is of this kind. Uses no network."""

    @abstractmethod
    def open(self, location: str) -> Dataset: ...
