"""ClinOCR-Bench's release (Hsu, Zhou and Roberts), as its zip or unzipped."""

import zipfile
from collections.abc import Iterable
from importlib.resources.abc import Traversable
from pathlib import Path, PureWindowsPath

import ocrbench

LOOKUP = "oneshot_lookup.csv"


class ClinOcrRelease(ocrbench.DatasetSource):
    """ClinOCR-Bench's release zip, or its unzipped folder."""

    name = "clinocr-release"

    @classmethod
    def accepts(cls, location: str) -> bool:
        return _release_root(Path(location)) is not None

    def open(self, location: str) -> ocrbench.Dataset:
        path = Path(location).resolve()
        root = _release_root(path)
        if root is None:
            raise ocrbench.InputError(f"{location} has no {LOOKUP}")
        if isinstance(root, zipfile.Path):
            _refuse_escapes(root.root.namelist(), location)
        documents, problems = [], []
        for line, row in ocrbench.read_table(root / LOOKUP, ["subset"]):
            try:
                documents.append(_document(row, root, path))
            except ocrbench.InputError as error:
                problems.append(str(error))
            except KeyError as column:
                raise ocrbench.InputError(f"{LOOKUP}, line {line}: no column {column}") from None
        return ocrbench.Dataset(path.stem if path.is_file() else path.name, tuple(documents), tuple(problems))


def _refuse_escapes(members: Iterable[str], location: str) -> None:
    """Nothing is ever unpacked, but no honest release has such a name."""
    for name in members:
        if (path := PureWindowsPath(name)).anchor or ".." in path.parts:
            raise ocrbench.InputError(f"{location} has a file that points outside the archive: {name}")


def _release_root(path: Path) -> Traversable | None:
    """The folder with the lookup table: `path`, or the only such folder in it."""
    top: Traversable = zipfile.Path(path) if path.is_file() and zipfile.is_zipfile(path) else path
    if not top.is_dir():
        return None
    if (top / LOOKUP).is_file():
        return top
    inner = [child for child in top.iterdir() if child.is_dir() and not child.name.startswith((".", "__"))]
    return inner[0] if len(inner) == 1 and (inner[0] / LOOKUP).is_file() else None


def _document(row: dict[str, str], root: Traversable, path: Path) -> ocrbench.Document:
    subset = row["subset"]

    def doc_id(prefix: str = "") -> str:
        return f"{subset}_t{row[prefix + 'template']}_s{row[prefix + 'sample']}"

    stem = f"template_{row['template']}_sample_{row['sample']}_{subset}"
    image = root / "scans" / subset / f"{stem}.jpg"
    scan = (
        ocrbench.ScanFile(path, image.at)
        if isinstance(image, zipfile.Path)
        else ocrbench.ScanFile(Path(str(image)))
    )
    return ocrbench.Document(
        doc_id=doc_id(),
        truth=ocrbench.read_text(root / "ground_truth" / subset / f"{stem}.txt"),
        subset=subset,
        scan=scan,
        template=row["template"],
        sample=row["sample"],
        is_exemplar=row["role"] == "exemplar",
        homo_id=doc_id("homo_") if row.get("homo_template") else None,
        hetero_id=doc_id("hetero_") if row.get("hetero_template") else None,
    )


@ocrbench.hookimpl
def ocrbench_datasets() -> list[type[ocrbench.DatasetSource]]:
    return [ClinOcrRelease]
