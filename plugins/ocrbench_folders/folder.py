"""Pairs the files of a folder by name."""

import re
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

import ocrbench

LABELS_SUFFIX = ".labels.json"
NOTES = re.compile(r"(readme|licen[cs]e|notice|changelog|copying)\b", re.IGNORECASE)
# What stands between a truth's stem and its extension: page.gt.txt, page.gt.page.xml, page.png.txt.
TRUTH_ADDITIONS = re.compile(r"(\.(gt|page|alto|hocr|png|jpe?g|tiff?|pdf|webp|bmp|heic))+$", re.IGNORECASE)


@dataclass
class _Files:
    """The files that share a name."""

    doc_id: str = ""
    scans: list[Path] = field(default_factory=list)
    truths: list[Path] = field(default_factory=list)
    labels: list[Path] = field(default_factory=list)


def open_folder(root: Path) -> ocrbench.Dataset:
    name = root.resolve().name
    documents, problems = [], []
    for files in _by_name(root):
        if not files.scans and NOTES.match(files.doc_id.rpartition("/")[2]):
            continue
        try:
            documents.append(_document(files, root, name))
        except ocrbench.InputError as error:
            problems.append(str(error))
    return ocrbench.Dataset(name, tuple(documents), tuple(problems))


def _by_name(root: Path) -> list[_Files]:
    groups: dict[str, _Files] = defaultdict(_Files)
    for file in ocrbench.files_under(root):
        relative = file.relative_to(root).as_posix()
        suffix, stem = file.suffix.lower(), relative.removesuffix(file.suffix)
        if relative.lower().endswith(LABELS_SUFFIX):
            kind, stem = "labels", relative[: -len(LABELS_SUFFIX)]
        elif suffix in ocrbench.SCAN_SUFFIXES:
            kind = "scans"
        elif suffix in ocrbench.TEXT_SUFFIXES:
            kind = "truths"
        else:
            continue
        bare = TRUTH_ADDITIONS.sub("", stem)
        files = groups[ocrbench.name_key(bare)]
        getattr(files, kind).append(file)
        if kind == "scans" or not files.doc_id:
            files.doc_id = stem if kind == "scans" else bare
    return list(groups.values())


def _document(files: _Files, root: Path, root_name: str) -> ocrbench.Document:
    for kind, found in (("images", files.scans), ("truths", files.truths), ("label files", files.labels)):
        if len(found) > 1:
            names = ", ".join(file.name for file in found)
            raise ocrbench.InputError(f"duplicate id {files.doc_id}: it has {len(found)} {kind} ({names})")
    if not files.truths:
        unpaired = (files.scans or files.labels)[0].relative_to(root)
        raise ocrbench.InputError(f"{unpaired} has no truth: expected {files.doc_id}.txt")
    truth = ocrbench.read_text(files.truths[0])
    folder, in_folder, _ = files.doc_id.partition("/")
    return ocrbench.Document(
        doc_id=files.doc_id,
        truth=truth,
        subset=folder if in_folder else root_name,
        scan=ocrbench.ScanFile(files.scans[0]) if files.scans else None,
        labels=ocrbench.read_labels(files.labels[0], truth) if files.labels else None,
    )
