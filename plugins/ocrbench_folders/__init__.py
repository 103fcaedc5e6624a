"""The user's own pages: a folder of scans with their truth, or a manifest."""

from pathlib import Path

import ocrbench
from ocrbench_folders.folder import open_folder
from ocrbench_folders.manifest import open_manifest

__all__ = ["open_folder", "open_manifest"]


class Folder(ocrbench.DatasetSource):
    """A folder of scans, each with its truth beside it."""

    name = "folder"
    fallback = True

    @classmethod
    def accepts(cls, location: str) -> bool:
        return Path(location).is_dir()

    def open(self, location: str) -> ocrbench.Dataset:
        root = Path(location).absolute()
        for file in sorted(root.iterdir()):
            if file.stem.lower() == "manifest" and Manifest.accepts(str(file)):
                return open_manifest(file)
        return open_folder(root)


class Manifest(ocrbench.DatasetSource):
    """A CSV or JSON Lines file with a row for each document."""

    name = "manifest"
    fallback = True

    @classmethod
    def accepts(cls, location: str) -> bool:
        return Path(location).suffix.lower() in ocrbench.TABLE_SUFFIXES and Path(location).is_file()

    def open(self, location: str) -> ocrbench.Dataset:
        return open_manifest(Path(location).absolute())


@ocrbench.hookimpl
def ocrbench_datasets() -> list[type[ocrbench.DatasetSource]]:
    return [Folder, Manifest]
