"""`ocrbench train`: fine-tune an extractor on labelled documents."""

import json
import math
import os
from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from random import Random
from typing import Any

from ocrbench.datasets.opening import DatasetLike, open_dataset
from ocrbench.documents import ZERO_SHOT, Document, Labels, ScanFile
from ocrbench.downstream.medstruct import Record, is_records_file, read_records, write_records
from ocrbench.downstream.outputs import followed_results
from ocrbench.errors import InputError
from ocrbench.extractors import FIELDS, SYMPTOMS, Extractor, Task, TrainableExtractor
from ocrbench.hashing import digest
from ocrbench.knowledge.bases import KnowledgeBase
from ocrbench.registry import Registry, require_ready
from ocrbench.run_folder import PathLike, make_private_folder, open_run, writing
from ocrbench.training.augmentation import Noise, swap_synonyms
from ocrbench.training.schedule import Step, Training
from ocrbench.training.split import held_out

RECORD = "training.json"
HELD_OUT = "held-out.jsonl"
FINISHED = ".finished"


@dataclass(frozen=True)
class Trained:
    """A finished model. `held_out` lists the documents that it never saw."""

    folder: Path
    documents: int
    held_out: Path | None


def train(
    dataset: DatasetLike,
    out: PathLike,
    extractor: str = "tagger",
    *,
    base: str | None = None,
    epochs: float | None = None,
    learning_rate: float | None = None,
    batch_size: int | None = None,
    bilstm: bool | None = None,
    crf: bool | None = None,
    synonyms: str | None = None,
    noise: PathLike | None = None,
    hold_out: int = 0,
    seed: int = 0,
    plugins: Iterable[PathLike] = (),
    on_step: Callable[[Step], None] = lambda step: None,
) -> Trained:
    """Fine-tune on a dataset's labels or on MedStruct-S records. The same call resumes after a stop.

    Mentions may be varied with `synonyms` from a knowledge base, and the `noise` of a run's readings.
    """
    registry = Registry.discover(map(Path, plugins))
    trainable = _trainable(registry, extractor)
    numbers = {"epochs": epochs, "learning_rate": learning_rate, "batch_size": batch_size}
    given = {name: number for name, number in numbers.items() if number is not None}
    if wrong := [name for name, number in given.items() if not 0 < number < math.inf]:
        raise InputError(f"{wrong[0].replace('_', ' ')} must be above 0")
    recipe: dict[str, Any] = asdict(trainable.recipe) | given | ({"base": base} if base else {})
    for name, wanted in {"bilstm": bilstm, "crf": crf}.items():
        if wanted and recipe[name] is None:
            raise InputError(f"{extractor} is no tagger, so it can have no {name}")
        recipe[name] = recipe[name] if wanted is None else wanted
    if (synonyms or noise) and trainable.task != SYMPTOMS:
        raise InputError(f"synonyms and noise vary mentions, which {extractor} does not learn")

    documents = _labelled_documents(dataset, registry)
    unseen = held_out(documents, hold_out, seed)
    texts = [(one.truth, one.labels) for one in documents if one.labels and one.doc_id not in unseen]
    if hold_out < 0 or not texts:
        raise InputError(f"of {len(documents)} labelled documents, {hold_out} cannot be held out")
    originals = len(texts)
    if synonyms or noise:
        texts += _varied(
            texts, synonyms, noise, {one.truth for one in documents if one.doc_id in unseen}, seed
        )
        recipe["epochs"] *= originals / len(texts)  # the copies cost no extra steps
    folder = Path(out)
    data = digest([(text, asdict(labels)) for text, labels in texts])
    is_finished = _claim(folder, {"extractor": extractor, **recipe, "seed": seed, "data": data})
    if unseen:
        _list_documents(folder / HELD_OUT, [one for one in documents if one.doc_id in unseen], trainable.task)
    if not is_finished:
        trainable.train(texts, Training(**recipe, out=folder, seed=seed, on_step=on_step))
        (folder / FINISHED).touch()
    return Trained(folder, originals, folder / HELD_OUT if unseen else None)


def _varied(
    texts: Sequence[tuple[str, Labels]],
    synonyms: str | None,
    run: PathLike | None,
    unseen: set[str],
    seed: int,
) -> list[tuple[str, Labels]]:
    """A varied copy of each text with labelled mentions."""
    copies = [(text, labels.mentions) for text, labels in texts if labels.mentions is not None]
    random = Random(seed)
    if synonyms:
        base = KnowledgeBase.open(synonyms)
        swapped = [swap_synonyms(copy, base.synonyms, random) for copy in copies]
        if all(new == old for (new, _), (old, _) in zip(swapped, copies, strict=True)):
            raise InputError(
                f"{synonyms} has no synonym for any mention: it knows neither their codes nor names"
            )
        copies = swapped
    if run:
        with open_run(run) as store:
            read = (one for one in followed_results(store) if one.status == "ok" and one.regime == ZERO_SHOT)
            learned = Noise(
                (one.document.truth, one.text) for one in read if one.document.truth not in unseen
            )
        if not learned.rates:
            raise InputError(f"{run} has no misreading to learn from, outside the documents held out")
        copies = [learned.apply(copy, random) for copy in copies]
    return [(text, Labels(mentions=mentions)) for text, mentions in copies]


def _trainable(registry: Registry, name: str) -> type[TrainableExtractor]:
    classes = registry.classes(Extractor)
    trainable = {known: found for known, found in classes.items() if issubclass(found, TrainableExtractor)}
    if name not in trainable:
        raise InputError(f"{name!r} is not an extractor that can be trained: choose {' or '.join(trainable)}")
    require_ready(trainable[name])
    return trainable[name]


def _labelled_documents(dataset: DatasetLike, registry: Registry) -> list[Document]:
    if isinstance(dataset, str | os.PathLike) and is_records_file(Path(dataset)):
        documents: Sequence[Document] = [
            Document(record.id, record.text, record.title, labels=Labels(record.pairs))
            for record in read_records(Path(dataset))
        ]
    else:
        documents = open_dataset(dataset, registry, need_scans=False).documents
    if not (labelled := [document for document in documents if document.labels]):
        raise InputError("no document has labels: put a NAME.labels.json or NAME.ann beside each NAME.txt")
    return labelled


def _claim(folder: Path, settings: dict[str, object]) -> bool:
    """Take `folder` for this job, never at the cost of another's work. True if the job is already done."""
    text = json.dumps(settings, indent=1) + "\n"
    try:
        make_private_folder(folder)
        names = {file.name for file in folder.iterdir()} - {".gitignore"}
        is_ours = RECORD in names and (folder / RECORD).read_text("utf-8") == text
        if not is_ours and names and (RECORD not in names or names - {RECORD, HELD_OUT}):
            raise InputError(
                f"{folder} holds other files, or training with other settings: use another --out"
            )
        (folder / HELD_OUT).unlink(missing_ok=True)
        if not is_ours:
            with writing(folder / RECORD) as file:
                file.write(text)
    except OSError as error:
        raise InputError(f"{folder} cannot be written to: {error.strerror}") from error
    return is_ours and FINISHED in names


def _list_documents(file: Path, documents: Sequence[Document], task: Task) -> None:
    """As a manifest or, for fields without scans on disk, as MedStruct-S records."""
    scans = [
        one.scan.path if isinstance(one.scan, ScanFile) and not one.scan.member else None for one in documents
    ]
    if task == FIELDS and not all(scans):
        write_records(file, (_record(one) for one in documents))
        return
    with writing(file) as stream:
        for one, scan in zip(documents, scans, strict=True):
            row = {"doc_id": one.doc_id, "image": scan, "subset": one.subset, "ground_truth": one.truth}
            row |= {"labels_json": json.dumps(asdict(one.labels or Labels())), **one.metadata}
            stream.write(json.dumps(row, ensure_ascii=False, default=str) + "\n")


def _record(document: Document) -> Record:
    pairs = document.labels.pairs if document.labels else None
    return Record(document.doc_id, document.subset, document.truth, pairs or ())
