"""The embedded suite, as the dataset `demo`."""

from dataclasses import replace
from pathlib import Path

import ocrbench
from ocrbench_folders import open_manifest

NOTE = (
    "These pages are synthetic: invented patients, simulated handwriting and simulated damage. "
    "They are too few to choose an engine by; run on your own scans for that."
)


def suite_folder() -> Path:
    """The wheel holds `artifacts/` inside this package; a checkout holds it at its root."""
    package = Path(__file__).resolve().parent
    return package / "suite" if (package / "suite").is_dir() else package.parents[1] / "artifacts"


class Demo(ocrbench.DatasetSource):
    """A few synthetic clinical pages for each scan artifact, shipped with ocrbench."""

    name = "demo"

    @classmethod
    def accepts(cls, location: str) -> bool:
        return location == cls.name

    def open(self, location: str) -> ocrbench.Dataset:
        return replace(open_manifest(suite_folder() / "manifest.csv"), name=self.name, note=NOTE)


@ocrbench.hookimpl
def ocrbench_datasets() -> list[type[ocrbench.DatasetSource]]:
    return [Demo]
