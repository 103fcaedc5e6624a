"""Text that was read elsewhere, matched to a dataset's documents."""

import logging
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path, PurePosixPath

from ocrbench.documents import Dataset
from ocrbench.errors import InputError
from ocrbench.formats.folders import files_under, name_key
from ocrbench.formats.tables import TABLE_SUFFIXES, read_table
from ocrbench.formats.texts import TEXT_SUFFIXES, read_text
from ocrbench.readings import MAX_CHARACTERS

log = logging.getLogger("ocrbench")


def read_predictions(path: Path, dataset: Dataset) -> Iterator[tuple[str, str]]:
    """Each `doc_id` with its predicted text, from a folder of files or one table.

    All are checked at once. They are read again as they are asked for, so that none is kept in memory.
    """
    ids = _check(path, dataset)
    return ((ids[source], _text(content)) for source, _, content in _entries(path) if source in ids)


def _text(content: Path | str | None) -> str:
    return read_text(content) if isinstance(content, Path) else content or ""


def _check(path: Path, dataset: Dataset) -> dict[str, str]:
    """The `doc_id` of each prediction, by where it is."""
    index = _Index(dataset)
    sources: dict[str, str] = {}
    problems, strays = [], []
    for source, name, content in _entries(path):
        ids = index.find(name)
        if not ids:
            strays.append(source)
        elif len(ids) > 1:
            problems.append(f"{source} could be for {' or '.join(sorted(ids)[:3])}: name it by its doc_id")
        elif (doc_id := min(ids)) in sources:
            problems.append(f"{doc_id} has two predictions: {sources[doc_id]} and {source}")
        elif content is not None:
            sources[doc_id] = source
            try:
                if len(_text(content)) > MAX_CHARACTERS:
                    problems.append(f"{source} is longer than the limit of {MAX_CHARACTERS:,} characters")
            except InputError as error:
                problems.append(str(error))
    if problems:
        raise InputError.listing(f"the predictions in {path} cannot be used as they are", problems)
    if not sources:
        example = dataset.documents[-1].doc_id
        raise InputError(
            f"{path} has no prediction for {dataset.name}: expected ids or file names like {example}"
        )
    if strays:
        log.warning(
            "%s", InputError.listing("these predictions match no document and are not scored", strays)
        )
    return {source: doc_id for doc_id, source in sources.items()}


def _entries(path: Path) -> Iterator[tuple[str, str, Path | str | None]]:
    """Where each prediction is, the name it goes by, and its file or text."""
    if path.is_dir():
        for file in files_under(path):
            if file.suffix.lower() in TEXT_SUFFIXES:
                relative = file.relative_to(path)
                yield relative.as_posix(), relative.with_suffix("").as_posix(), file
    elif path.suffix.lower() in TABLE_SUFFIXES and path.exists():
        has_text = False
        for line, row in read_table(path, ["doc_id"]):
            if not row.get("doc_id", "").strip():
                raise InputError(f"{path}, line {line}: no doc_id")
            has_text |= "text" in row
            name = row["doc_id"].strip().replace("\\", "/")
            yield f"line {line} ({name})", name, row.get("text")
        if not has_text:
            raise InputError(f"{path} needs rows with the columns doc_id and text")
    else:
        raise InputError(f"{path} is not a folder, or a .csv or .jsonl file, of predictions")


class _Index:
    def __init__(self, dataset: Dataset) -> None:
        self._documents = dataset.documents
        self._exact = {document.doc_id for document in dataset.documents}
        self._subsets = set(map(name_key, {document.subset for document in dataset.documents}))

    @cached_property
    def _ids(self) -> dict[str, list[str]]:
        ids = defaultdict(list)
        for document in self._documents:
            ids[name_key(document.doc_id)].append(document.doc_id)
        return ids

    @cached_property
    def _stems(self) -> dict[str, list[str]]:
        ids = defaultdict(list)
        for document in self._documents:
            stems = {document.doc_id.rpartition("/")[2]}
            if document.scan:
                stems.add(PurePosixPath(document.scan.name).stem)
            for name in (*stems, *(f"{document.subset}/{stem}" for stem in stems)):
                ids[name_key(name)].append(document.doc_id)
        return ids

    def find(self, name: str) -> set[str]:
        if name in self._exact:
            return {name}
        key = name_key(name)
        while True:
            folder, _, rest = key.partition("/")
            if found := set(self._ids.get(key) or self._stems.get(key, [])):
                return found
            # Leading folders are passed over, unless one says that this is another subset's page.
            if rest and folder not in self._subsets and (found := self.find(rest)):
                return found
            # Tools add to a name: page.png.txt, page.tesseract.alto.xml.
            key, _, addition = key.rpartition(".")
            if not key or not addition.isalpha():
                return set()
