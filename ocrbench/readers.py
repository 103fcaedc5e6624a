"""An engine as the user named it: with its label, and the host's filters and ordering around it."""

import inspect
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import cloudpickle

from ocrbench.components import Component, Engine, Filter
from ocrbench.errors import InputError, OcrbenchError, PluginError
from ocrbench.fingerprints import describe, source_digest
from ocrbench.hashing import digest
from ocrbench.pages import DECODING_VERSION, Example, Page
from ocrbench.readings import Line, Reading, storable
from ocrbench.registry import Registry, require_ready
from ocrbench.specs import CONFIG_FILE, Settings, format_spec, named_engines, one_or_many, parse_spec
from ocrbench.store import CONTROL

ReadFunction = Callable[[Page], str | Reading]
EngineLike = str | Engine | type[Engine] | ReadFunction


class FunctionEngine(Engine):
    """Any callable from a page to its text."""

    name = "function"

    def __init__(self, function: ReadFunction) -> None:
        super().__init__()
        self.function = function

    def warm_up(self, page: Page) -> None:
        """Nothing: the function may call a paid service."""

    def read(self, page: Page, example: Example | None = None) -> Reading:
        return _as_reading(self.function(page))


@dataclass(frozen=True)
class Reader:
    label: str
    engine: Engine
    filters: tuple[Filter, ...] = ()
    order_by_layout: bool = False
    state: str | None = None
    """For an engine given as a Python object, a hash of what it holds."""

    @cached_property
    def details(self) -> dict[str, Any]:
        """Everything that shapes its readings."""
        try:
            details = describe(self.engine) | {"filters": [describe(step) for step in self.filters]}
        except OcrbenchError:
            raise
        except Exception as error:
            raise PluginError(f"{self.label} gave no fingerprint: {type(error).__name__}: {error}") from error
        if self.order_by_layout:
            from ocrbench import reading_order

            details["order"] = source_digest(reading_order.__name__)
        return details | {"state": self.state, "decoding": DECODING_VERSION}

    @cached_property
    def fingerprint(self) -> str:
        return digest(self.details)

    def prepare(self, page: Page) -> Page:
        for step in self.filters:
            page = step.apply(page)
        return page

    def read(self, page: Page, example: Example | None = None) -> Reading:
        page = self.prepare(page)
        reading = _as_reading(self.engine.read(page, example) if example else self.engine.read(page))
        if not self.order_by_layout or not reading.text.strip():
            return reading
        if not reading.lines or any(line.box is None for line in reading.lines):
            raise PluginError(f"order=layout needs boxes, and {self.engine.name} gives none")
        from ocrbench.reading_order import in_reading_order

        lines = tuple(in_reading_order(reading.lines))
        return replace(reading, text="\n".join(line.text for line in lines), lines=lines)


def _as_reading(result: object) -> Reading:
    """The result with plain Python values, which is what the store takes."""
    if isinstance(result, str):
        result = Reading(result)
    if not isinstance(result, Reading) or not isinstance(result.text, str):
        raise TypeError(f"read() must return an ocrbench.Reading with text, not {type(result).__name__}")
    raw = None if result.raw is None else storable(str(result.raw))
    return replace(result, text=storable(result.text), raw=raw, lines=tuple(map(_plain_line, result.lines)))


def _plain_line(line: Line) -> Line:
    box = None
    if line.box is not None:
        left, top, right, bottom = (round(float(edge), 1) for edge in line.box)
        box = left, top, right, bottom
    return Line(str(line.text), box, None if line.confidence is None else round(float(line.confidence), 4))


def create_readers(
    engines: EngineLike | Iterable[EngineLike], registry: Registry, config_folder: Path = Path()
) -> list[Reader]:
    """A reader for each engine. Names come from the registry and from the folder's `ocrbench.toml`."""
    readers = [
        _from_spec(engine, registry, config_folder) if isinstance(engine, str) else _from_object(engine)
        for engine in one_or_many(engines)
    ]
    labels = [reader.label for reader in readers]
    if not labels:
        raise InputError("name at least one engine, as in: -e rapidocr")
    if CONTROL in labels:
        raise InputError(f"{CONTROL} is the control's name")
    if repeated := [label for label in labels if labels.count(label) > 1]:
        raise InputError(f"two engines have the label {repeated[0]!r}")
    for reader in readers:
        _ = reader.details  # so that options which cannot work are refused before anything is written
    return readers


def _from_spec(spec: str, registry: Registry, config_folder: Path) -> Reader:
    name, options = parse_spec(spec)
    if table := named_engines(config_folder).get(name):
        if name in registry.classes(Engine):
            raise InputError(
                f"{CONFIG_FILE} defines {name!r}, which is an installed engine: choose another name"
            )
        name, options = table.pop("engine"), table | options
    order = options.pop("order", None)
    if order not in (None, "layout"):
        raise InputError(f"{name}: the only order is order=layout")
    wanted = options.pop("filter", [])
    filters = tuple(
        registry.create(Filter, step, _take_options(step, options))
        for step in (wanted if isinstance(wanted, list) else str(wanted).split("+"))
    )
    return Reader(spec, registry.create(Engine, name, options), filters, order == "layout")


def _take_options(step: str, options: Settings) -> Settings:
    """Remove a filter's options: `blur.sigma=2` in a spec, which TOML reads as a table."""
    table = options.pop(step) if isinstance(options.get(step), dict) else {}
    dotted = [key for key in options if key.startswith(f"{step}.")]
    return dict(table) | {key.partition(".")[2]: options.pop(key) for key in dotted}


def label_of(given: object) -> str:
    """A spec as it is; a component as the spec that would make it; anything else by its name."""
    if isinstance(given, str):
        return given
    if isinstance(given, Component):
        chosen = given.options.model_dump(mode="json", exclude_defaults=True)
        return format_spec(given.name, chosen)
    if inspect.isclass(given) and issubclass(given, Component):
        return given.name
    return getattr(given, "__name__", type(given).__name__)


def _from_object(given: Any) -> Reader:
    label = label_of(given)
    if inspect.isclass(given):
        given = given()
    if not isinstance(given, Engine) and not callable(given):
        raise InputError(f"an engine is a name, an ocrbench.Engine or a function, not a {label}")
    engine = given if isinstance(given, Engine) else FunctionEngine(given)
    require_ready(type(engine))
    try:
        pickled = cloudpickle.dumps(given)
    except Exception as error:
        raise InputError(
            f"{label} cannot be sent to a worker process ({error}): load its model on first use, or in load()"
        ) from error
    module = getattr(getattr(given, "func", given), "__module__", None) or ""
    return Reader(label, engine, state=digest(pickled, source_digest(module.partition(".")[0])))
