"""`score-symptoms` and `export-symptoms`: to and from SympTEMIST's TSV."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from ocrbench.datasets.opening import DatasetLike, open_dataset
from ocrbench.documents import Dataset, Document
from ocrbench.downstream.answers import extract_all
from ocrbench.downstream.mention_scores import MentionCounts, score_document, score_mentions
from ocrbench.downstream.mentions import MentionReference, listed
from ocrbench.errors import InputError
from ocrbench.extractors import SYMPTOMS, Passage
from ocrbench.formats.mentions import SYMPTOM, Listed, is_mention_table, mention_table, read_mention_table
from ocrbench.grouping import grouped
from ocrbench.registry import Registry
from ocrbench.run_folder import PathLike, make_private_folder, open_run, writing
from ocrbench.workflows.exporting import extracted_texts


@dataclass(frozen=True)
class SymptomScores:
    """The mentions of `failed` documents, on which the extractor failed, stay in the counts."""

    counts: MentionCounts
    rates: dict[str, float | None]
    failed: int = 0


def score_symptoms(
    gold: DatasetLike,
    predictions: PathLike | None = None,
    *,
    extractor: str | None = None,
    out: PathLike | None = None,
    plugins: Iterable[PathLike] = (),
) -> SymptomScores:
    """Score a TSV of predictions, or an extractor, against a gold TSV or a labelled corpus.

    `out` is a file for the extractor's predictions.
    """
    if (predictions is None) == (extractor is None) or (out and predictions):
        raise InputError("give either a file of predictions, or an extractor and perhaps --out for its own")
    if out and Path(out).exists():
        raise InputError(f"{out} exists, and is not overwritten: use another --out")
    registry = Registry.discover(plugins)
    if extractor is None:
        counts = _score_table(gold, read_mention_table(Path(predictions or "")), registry)
        return SymptomScores(counts, counts.rates())
    made, documents = registry.extractor(extractor, SYMPTOMS), labelled_corpus(gold, registry)
    found = list(extract_all(made, [Passage(document.truth) for document in documents]))
    sides = [
        MentionReference(one, own).sides(one.truth, own) for one, own in zip(documents, found, strict=True)
    ]
    if out:
        _write(Path(out), (mention for predicted, _ in sides for mention in predicted))
    counts = MentionCounts.total(score_document(*both) for both in sides)
    return SymptomScores(counts, counts.rates(), sum(own.error is not None for own in found))


def labelled_corpus(corpus: DatasetLike, registry: Registry) -> list[Document]:
    dataset = open_dataset(corpus, registry, need_scans=False)
    if not (found := [one for one in dataset.documents if one.labels and one.labels.mentions is not None]):
        raise InputError(f"{dataset.name} has no labelled mentions: expected .ann or .labels.json files")
    return found


def _score_table(gold: DatasetLike, predicted: list[Listed], registry: Registry) -> MentionCounts:
    if not isinstance(gold, Dataset) and is_mention_table(Path(gold)):
        wanted = read_mention_table(Path(gold))
        counts = score_mentions(predicted, wanted)
    else:
        # A corpus has one kind of mention, whatever the predictions call it.
        by_name = grouped((one._replace(label=SYMPTOM) for one in predicted), lambda one: one.filename)
        counts = MentionCounts.total(
            score_document(
                by_name.get(one.doc_id, ()), listed(one.doc_id, one.truth, one.labels.mentions or ())
            )
            for one in labelled_corpus(gold, registry)
            if one.labels
        )
    if predicted and not counts.predicted:
        raise InputError(f"no prediction is for a document of the gold: it has no {predicted[0].filename!r}")
    return counts


def export_symptoms(run: PathLike, out: PathLike) -> list[Path]:
    """Write a run's mentions as SympTEMIST TSV, and return the folders: one for each extractor and source
    of text, with `gold.tsv` and `predictions.tsv`. Gold spans are carried into each reading. Where a
    document has no labels, its gold is what the extractor found in the truth."""
    folders: dict[Path, list[tuple[list[Listed], list[Listed]]]] = defaultdict(list)
    with open_run(run) as store:
        for one in extracted_texts(store, SYMPTOMS, Path(out)):
            folders[one.folder].append(
                MentionReference(one.document, one.on_truth).sides(one.text, one.found)
            )
    make_private_folder(Path(out))
    for folder, sides in folders.items():
        folder.mkdir(parents=True, exist_ok=True, mode=0o700)
        for side, name in enumerate(("predictions.tsv", "gold.tsv")):
            _write(folder / name, (mention for both in sides for mention in both[side]))
    return list(folders)


def _write(file: Path, mentions: Iterable[Listed]) -> None:
    with writing(file) as stream:
        stream.writelines(mention_table(mentions))
