"""python -m benchmarks.gsc_plus FILE FOLDER: PhenoTagger's copy of the GSC+ corpus, as a folder dataset."""

import json
import sys
from pathlib import Path


def convert(file: Path, folder: Path) -> None:
    """Each block of the file is an id, an abstract, and a line for each mention."""
    folder.mkdir(parents=True)
    for block in file.read_text("utf-8").strip().split("\n\n"):
        name, text, *lines = block.split("\n")
        rows = (line.split("\t") for line in lines)
        mentions = [{"start": int(start), "end": int(end), "code": code} for start, end, _, code in rows]
        (folder / f"{name}.txt").write_text(text, "utf-8")
        (folder / f"{name}.labels.json").write_text(json.dumps({"mentions": mentions}))


if __name__ == "__main__":
    convert(*map(Path, sys.argv[1:3]))
