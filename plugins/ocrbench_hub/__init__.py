"""Datasets on the Hugging Face Hub, or in a local folder with the Hub's layout."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import ocrbench

PAIRING_COLUMNS = ("template", "sample", "homo_id", "hetero_id")


@dataclass(frozen=True)
class _HubScan:
    """An image that stays in the memory-mapped table until it is wanted."""

    images: Any
    row: int
    name: str

    def read_bytes(self) -> bytes:
        (image,) = self.images[self.row].values()
        if not image:
            raise ocrbench.PageError("has no image")
        return image["bytes"] or ocrbench.ScanFile(Path(image["path"])).read_bytes()


class Hub(ocrbench.DatasetSource):
    """`hf:REPO`: any Hub dataset with an image column and a text column."""

    name = "hf"
    libraries = ("datasets",)

    class Options(ocrbench.Options):
        image: str = "image"
        truth: str = "ground_truth"
        id: str = "doc_id"
        subset: str = "subset"
        config: str | None = None
        split: str | None = None
        revision: str | None = None

    options: Options

    @classmethod
    def accepts(cls, location: str) -> bool:
        return location.startswith("hf:")

    def open(self, location: str) -> ocrbench.Dataset:
        repo = location.removeprefix("hf:")
        name = Path(repo).name
        documents = [
            document
            for config, splits in self._download(repo).items()
            for split in self._splits(splits)
            for document in self._documents(splits[split], name if config == "default" else config, split)
        ]
        return ocrbench.Dataset(name, tuple(documents))

    def _download(self, repo: str) -> dict[str, Any]:
        import datasets

        revision = self.options.revision
        try:
            configs = [self.options.config] if self.options.config else None
            return {
                config: datasets.load_dataset(repo, config, revision=revision)
                for config in configs or datasets.get_dataset_config_names(repo, revision=revision)
            }
        except Exception as error:  # the library raises a different error for each way to fail
            raise ocrbench.InputError(f"the dataset {repo} could not be loaded: {error}") from error

    def _splits(self, splits: Any) -> list[str]:
        chosen = self.options.split or ("test" if len(splits) > 1 else next(iter(splits)))
        if chosen not in splits:
            raise ocrbench.InputError(f"no split {chosen!r}: add split=NAME, one of {', '.join(splits)}")
        holds_exemplars = "homo_id" in splits[chosen].column_names and "train" in splits and chosen != "train"
        return ["train", chosen] if holds_exemplars else [chosen]

    def _documents(self, table: Any, config: str, split: str) -> Iterator[ocrbench.Document]:
        import datasets

        options = self.options
        for option in {"image", "truth"} | ({"id", "subset"} & options.model_fields_set):
            if (column := getattr(options, option)) not in table.column_names:
                columns = ", ".join(table.column_names)
                raise ocrbench.InputError(f"no column {column!r}: add {option}=COLUMN, one of {columns}")
        plain = [
            name
            for name, kind in table.features.items()
            if isinstance(kind, datasets.Value | datasets.ClassLabel)
        ]
        if options.truth not in plain or options.image in plain:
            raise ocrbench.InputError(f"{options.truth!r} must hold text, and {options.image!r} images")
        images = table.select_columns(options.image).cast_column(options.image, datasets.Image(decode=False))
        names = images.data.column(0).flatten()[1].to_pylist()
        for index, row in enumerate(table.select_columns(plain)):
            cells = {
                name: _text(value, table.features[name]) for name, value in row.items() if value is not None
            }
            doc_id = cells.pop(options.id, f"{config}/{split}/{index}")
            if options.truth not in cells:
                raise ocrbench.InputError(f"{doc_id} has no {options.truth}")
            template, sample, homo_id, hetero_id = (cells.pop(name, "") or None for name in PAIRING_COLUMNS)
            yield ocrbench.Document(
                doc_id=doc_id,
                truth=cells.pop(options.truth),
                subset=cells.pop(options.subset, config),
                scan=_HubScan(images, index, Path(names[index] or doc_id).name),
                template=template,
                sample=sample,
                homo_id=homo_id,
                hetero_id=hetero_id,
                is_exemplar=split == "train" and "homo_id" in plain and not homo_id,
                metadata=cells,
            )


def _text(value: Any, feature: Any) -> str:
    return str(feature.int2str(value) if hasattr(feature, "int2str") and value >= 0 else value)


class ClinOcrHub(Hub):
    """`clinocr`: ClinOCR-Bench, from the Hub."""

    name = "clinocr"

    class Options(Hub.Options):
        repo: str = "ClinOCR-Bench/ClinOCR-Bench"

    options: Options

    @classmethod
    def accepts(cls, location: str) -> bool:
        # A folder of that name is the user's own: going to the network unasked would be the worse guess.
        return location == "clinocr" and not Path(location).exists()

    def open(self, location: str) -> ocrbench.Dataset:
        return super().open(self.options.repo)


@ocrbench.hookimpl
def ocrbench_datasets() -> list[type[ocrbench.DatasetSource]]:
    return [Hub, ClinOcrHub]
