"""Invented clinical pages with exact truth and labels, written as a folder dataset."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from random import Random

from ocrbench.defaults import SYNTHETIC_PAGES
from ocrbench.registry import Registry
from ocrbench.synth.layouts import Layout
from ocrbench.synth.subsets import SUBSETS, Fate, Subset
from ocrbench.synth.visits import Visit
from ocrbench.synth.writing import Scanned, check_settings, scan, write_documents

# An exemplar and two pages to score, before another template is begun.
SAMPLES_PER_TEMPLATE = 3


@dataclass(frozen=True)
class _Plan:
    subset: Subset
    layout: Layout
    sample: int
    fate: Fate


def write_dataset(out: str | Path, count: int = SYNTHETIC_PAGES, seed: int = 0, *, dpi: int = 200) -> Path:
    """Writes `count` pages, exemplars among them, into the new or empty folder `out`; gives its manifest."""
    check_settings(count, dpi)
    registry = Registry.discover()
    return write_documents(Path(out), (_scanned(plan, seed, dpi, registry) for plan in _plans(count)))


def _plans(count: int) -> Iterator[_Plan]:
    for position, subset in enumerate(SUBSETS):
        pages = len(range(position, count, len(SUBSETS)))
        layouts = subset.layouts[: math.ceil(pages / SAMPLES_PER_TEMPLATE)]
        for index in range(pages):
            earlier, turn = divmod(index, len(layouts))
            yield _Plan(subset, layouts[turn], earlier + 1, subset.fates[index % len(subset.fates)])


def _scanned(plan: _Plan, seed: int, dpi: int, registry: Registry) -> Scanned:
    subset, layout = plan.subset, plan.layout
    stem = f"{layout.name}_{plan.sample:02}"
    # The subset is no part of the visit's seed: a template and sample have one text in every subset.
    visit, chance = Visit(Random(f"{seed} {stem}")), Random(f"{seed} {subset.name}/{stem}")
    page, truth, labels = layout.render(visit, dpi, subset.handwritten, chance)
    pages = [scan(page, plan.fate, chance, registry)]
    return Scanned(subset.name, stem, pages, truth, labels, plan.fate, layout.name, plan.sample)
