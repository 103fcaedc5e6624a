"""`extract`: the downstream tasks on a finished run, with no new OCR."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from ocrbench.downstream.batches import record_of, run_extractor
from ocrbench.downstream.medstruct import read_query_set, require_titles
from ocrbench.downstream.outputs import followed_results, title_of
from ocrbench.extractors import Extractor
from ocrbench.readers import label_of
from ocrbench.registry import Registry
from ocrbench.run_folder import PathLike, write_run
from ocrbench.workflows.publishing import Run, publish

FIELD_EXTRACTOR = "rules"
DEFAULT_EXTRACTORS = (FIELD_EXTRACTOR, "symptoms")


def extract(
    run: PathLike,
    extractors: str | Extractor | Iterable[str | Extractor] = DEFAULT_EXTRACTORS,
    *,
    queries: PathLike | None = None,
    plugins: Iterable[PathLike] = (),
) -> Run:
    """Run each extractor on every truth and reading of a run, and rewrite the run's summary and report.

    An extractor is a spec such as `"tagger:model=DIR"`, or an `Extractor`. `queries` is a MedStruct-S query
    set. What the run already holds is not extracted again.
    """
    registry = Registry.discover(plugins)
    listed = [extractors] if isinstance(extractors, str | Extractor) else extractors
    made = dict(_labelled(given, registry) for given in listed)
    query_set = read_query_set(Path(queries)) if queries else {}
    finder = registry.extractor(FIELD_EXTRACTOR)
    finder_record = record_of(FIELD_EXTRACTOR, finder, {})
    records = [record_of(label, one, query_set, finder_record.fingerprint) for label, one in made.items()]
    with write_run(run, create=False) as store:
        if queries:
            require_titles(
                query_set, (title_of(each.document, query_set) for each in followed_results(store))
            )
        elif any(one.needs_keys for one in made.values()):
            run_extractor(store, finder, finder_record, truths_only=True)
        # Each is dropped once it has run, and its model with it.
        complete = [run_extractor(store, made.pop(record.label), record) for record in records]
        return replace(publish(store), complete=all(complete))


def _labelled(given: str | Extractor, registry: Registry) -> tuple[str, Extractor]:
    if isinstance(given, str):
        return given, registry.extractor(given)
    return label_of(given), given
