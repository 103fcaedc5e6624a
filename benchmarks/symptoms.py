"""The default symptom extractor with a vocabulary of 50,000 names."""

import csv
import sys
from collections.abc import Iterator
from itertools import chain, islice

import ocrbench
from benchmarks.bench import Bench, Figure, command_seconds, fastest

NAMES = 50_000
# The misread word makes it build its n-gram index too.
FIRST_PAGE = """import sys, ocrbench
extractor = ocrbench.Registry.discover().extractor(sys.argv[1])
extractor.load()
assert extractor.extract([ocrbench.Passage("abdomlnal pain")])[0].mentions[0].code
"""


def measure(bench: Bench) -> Iterator[Figure]:
    hpo, gazetteer = ocrbench.KnowledgeBase.open("hpo"), bench.scratch / "gazetteer.csv"
    entries = list(zip(hpo.codes, hpo.names, strict=True))
    padding = ((code, f"Recurrent {name}") for code, name in entries)
    with gazetteer.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([("code", "term"), *islice(chain(entries, padding), NAMES)])
    spec = f"symptoms:kb={gazetteer}"
    for name, started in (("HPO", "symptoms"), (f"{NAMES:,} names", spec)):
        seconds = command_seconds(sys.executable, "-c", FIRST_PAGE, started, repeats=3)
        yield Figure(f"symptoms, {name}: from Python's start to a first page", seconds)
    extractor = ocrbench.Registry.discover().extractor(spec)
    extractor.load()
    passages = [ocrbench.Passage(reading) for _, reading in bench.text_pairs()]
    seconds = fastest(lambda: [extractor.extract([passage]) for passage in passages], 1)
    yield Figure(f"symptoms, {NAMES:,} names: a page", 1000 * seconds / len(passages), "ms")
