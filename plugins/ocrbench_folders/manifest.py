"""Reads a manifest: ClinOCR-Bench's columns, and any others as metadata."""

from pathlib import Path, PurePosixPath

import ocrbench
from ocrbench_folders.folder import LABELS_SUFFIX

TRUTH_COLUMNS = ("ground_truth", "ground_truth_file")
INLINE_LABELS = "labels_json"
OPTIONAL_COLUMNS = ("template", "sample", "homo_id", "hetero_id")
COLUMNS = frozenset({"doc_id", "image", "subset", INLINE_LABELS, *TRUTH_COLUMNS, *OPTIONAL_COLUMNS})
LONGEST_PATH = 255


def open_manifest(file: Path) -> ocrbench.Dataset:
    """The documents that `file` lists. Its paths are relative to its own folder."""
    name = file.resolve().parent.name if file.stem.lower() == "manifest" else file.stem
    documents, problems = [], []
    for line, row in ocrbench.read_table(file, TRUTH_COLUMNS):
        try:
            documents.append(_document(row, file.parent, name))
        except ocrbench.InputError as error:
            problems.append(f"{file.name}, line {line}: {error}")
    return ocrbench.Dataset(name, tuple(documents), tuple(problems))


def _document(row: dict[str, str], folder: Path, default_subset: str) -> ocrbench.Document:
    cells = {column: value.strip() for column, value in row.items() if value.strip()}
    image, truth_file = (
        cells.get(column, "").replace("\\", "/") for column in ("image", "ground_truth_file")
    )
    truth = _truth(row.get("ground_truth"), truth_file, folder)
    named_by = image or truth_file
    if not named_by and "doc_id" not in cells:
        raise ocrbench.InputError("has neither a doc_id nor an image")
    stem = named_by.removesuffix(PurePosixPath(named_by).suffix)
    template, sample, homo_id, hetero_id = map(cells.get, OPTIONAL_COLUMNS)
    return ocrbench.Document(
        doc_id=cells.get("doc_id", stem),
        truth=truth,
        subset=cells.get("subset", default_subset),
        scan=ocrbench.ScanFile(folder / image) if image else None,
        template=template,
        sample=sample,
        homo_id=homo_id,
        hetero_id=hetero_id,
        labels=_labels(cells.get(INLINE_LABELS), folder, stem, truth),
        metadata={column: value for column, value in cells.items() if column not in COLUMNS},
    )


def _labels(inline: str | None, folder: Path, stem: str, truth: str) -> ocrbench.Labels | None:
    if inline:
        return ocrbench.parse_labels(inline, truth, INLINE_LABELS)
    if stem and (file := folder / (stem + LABELS_SUFFIX)).is_file():
        return ocrbench.read_labels(file, truth)
    return None


def _truth(text: str | None, file: str, folder: Path) -> str:
    if file and text and text.strip():
        raise ocrbench.InputError("has both ground_truth and ground_truth_file")
    if file:
        return ocrbench.read_text(folder / file)
    if text is None:
        raise ocrbench.InputError("has no ground_truth or ground_truth_file")
    path = text.strip().replace("\\", "/")
    looks_like_file = (
        len(path.encode()) < LONGEST_PATH and PurePosixPath(path).suffix.lower() in ocrbench.TEXT_SUFFIXES
    )
    if looks_like_file and (folder / path).is_file():
        raise ocrbench.InputError(f"ground_truth holds the path {path}: name that column ground_truth_file")
    return text
