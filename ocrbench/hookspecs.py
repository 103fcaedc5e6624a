"""The hooks a plugin may implement. Each returns classes; it loads no library and no model."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

import pluggy

if TYPE_CHECKING:
    from ocrbench.components import DatasetSource, Engine, Filter
    from ocrbench.extractors import Extractor

hookspec = pluggy.HookspecMarker("ocrbench")
hookimpl = pluggy.HookimplMarker("ocrbench")


@hookspec
def ocrbench_engines() -> Iterable[type["Engine"]]:
    """Engines, which turn a page into text."""
    return ()


@hookspec
def ocrbench_filters() -> Iterable[type["Filter"]]:
    """Filters, which turn a page into another: degradations and clean-ups alike."""
    return ()


@hookspec
def ocrbench_datasets() -> Iterable[type["DatasetSource"]]:
    """Dataset sources, which turn the DATASET argument into documents."""
    return ()


@hookspec
def ocrbench_extractors() -> Iterable[type["Extractor"]]:
    """Extractors, which find fields or symptoms in text."""
    return ()
