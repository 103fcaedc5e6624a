"""`sweep`: degrade pages step by step, to see where each engine breaks."""

from collections.abc import Iterable, Sequence
from typing import Any

from ocrbench.components import Artifact, Filter
from ocrbench.datasets.opening import DatasetLike, open_dataset
from ocrbench.datasets.selection import select_documents
from ocrbench.defaults import BREAKING_WER, PAGE_TIMEOUT, STRICT
from ocrbench.documents import ZERO_SHOT
from ocrbench.errors import InputError
from ocrbench.readers import EngineLike, create_readers
from ocrbench.registry import Registry
from ocrbench.run_folder import PathLike, write_run
from ocrbench.running.cluster import require_reachable
from ocrbench.running.enrolment import enrol
from ocrbench.running.pool import PoolSettings
from ocrbench.running.runner import start_engine
from ocrbench.scoring.profiles import word_splitter
from ocrbench.specs import format_spec, one_or_many, parse_spec
from ocrbench.workflows.publishing import Run, publish
from ocrbench.workflows.reading import default_folder


def sweep(
    dataset: DatasetLike,
    engines: EngineLike | Iterable[EngineLike],
    artifacts: str | Sequence[str],
    *,
    threshold: float = BREAKING_WER,
    subsets: str | Sequence[str] = (),
    limit: int | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    timeout: float = PAGE_TIMEOUT,
    plugins: Iterable[PathLike] = (),
    profile: str = STRICT,
    out: PathLike | None = None,
    verbose: bool = False,
) -> Run:
    """Read the dataset as it is, and at each severity of each artifact.

    An artifact is a name, or a spec that lists its own levels, such as `"rotation:degrees=1,2,5"`.
    """
    word_splitter(profile)
    if not 0 < threshold < 1:
        raise InputError("the threshold is a WER between 0 and 1, such as 0.1")
    registry = Registry.discover(plugins)
    settings = PoolSettings(workers, timeout, registry.plugin_files, verbose, scheduler=scheduler)
    readers = create_readers(engines, registry)
    sweeps: dict[str, dict[str, Any]] = {}
    variants: dict[str, Filter] = {}
    for spec in one_or_many(artifacts):
        name, plan, steps = _plan(spec, registry)
        if name in sweeps:
            raise InputError(f"{name} is named twice: list its levels in one spec, with commas")
        sweeps[name] = plan | {"threshold": threshold}
        variants |= steps
    require_reachable(scheduler)
    opened = open_dataset(dataset, registry)
    documents = select_documents(opened, subsets, limit)
    with write_run(out or default_folder(opened, "-sweep")) as store:
        enrol(store, opened, documents)
        store.set_note("sweeps", store.note("sweeps", {}) | sweeps)
        current = {variant for plan in store.note("sweeps").values() for variant in plan["levels"]}
        store.drop_slots(slot for slot in store.slots() if slot.variant and slot.variant not in current)
        for reader in readers:
            with start_engine(store, reader, settings) as runner:
                runner.read_regimes({ZERO_SHOT: documents})
                runner.read_degraded(documents, variants)
        return publish(store, [reader.label for reader in readers], profile)


def _plan(spec: str, registry: Registry) -> tuple[str, dict[str, Any], dict[str, Filter]]:
    """The curve's name, what the store notes of it, and the filter for each of its variants."""
    name, options = parse_spec(spec)
    known = {key: kind for key, kind in registry.classes(Filter).items() if issubclass(kind, Artifact)}
    if name not in known:
        raise InputError(f"no artifact is named {name!r}. The artifacts: {', '.join(known)}")
    severity = known[name].severity
    asked = options.pop(severity.option).split(",") if severity.option in options else severity.levels
    steps = [registry.create(Filter, name, options | {severity.option: level}) for level in asked]
    curve = format_spec(name, options)
    levels = [getattr(step.options, severity.option) for step in steps]
    variants = [f"{curve} {level:g}" for level in levels]
    plan = {
        "unit": severity.unit,
        "falling": severity.levels[-1] < severity.levels[0],
        "levels": dict(zip(variants, levels, strict=True)),
    }
    return curve, plan, dict(zip(variants, steps, strict=True))
