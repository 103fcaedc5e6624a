"""python -m benchmarks [--dataset PATH] [--limit N] [NAME ...]"""

import argparse
import importlib
import tempfile
from pathlib import Path

import ocrbench
from benchmarks.bench import Bench

NAMES = (
    "tesseract",
    "regimes",
    "rapidocr",
    "tuned",
    "scoring",
    "critical_values",
    "rules_extractor",
    "symptoms",
    "reports",
    "scale",
    "host",
)


def main() -> None:
    parser = argparse.ArgumentParser(description="Time ocrbench beside its peers. Use a quiet machine.")
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"any of {', '.join(NAMES)}; default: all")
    parser.add_argument(
        "--dataset", type=Path, help="a folder or manifest of JPEG or PNG scans; default: synthetic"
    )
    parser.add_argument("--limit", type=int, help="documents of each subset")
    arguments = parser.parse_args()
    if unknown := set(arguments.names) - set(NAMES):
        parser.error(f"no benchmark is named {min(unknown)}")
    with tempfile.TemporaryDirectory() as scratch:
        dataset = arguments.dataset or ocrbench.write_dataset(Path(scratch, "pages"), seed=1)
        bench = Bench(dataset.resolve(), arguments.limit, Path(scratch))
        print(f"{len(bench.documents)} documents of {dataset.name}, {bench.cores} cores")
        for name in arguments.names or NAMES:
            for figure in importlib.import_module(f"benchmarks.{name}").measure(bench):
                print(figure, flush=True)


main()
