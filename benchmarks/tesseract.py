"""Both Tesseract engines against the expert's pytesseract script, and a finished run repeated."""

from collections.abc import Iterator

from benchmarks.bench import Bench, Figure, command_seconds, differing


def measure(bench: Bench) -> Iterator[Figure]:
    peer = bench.peer("pytesseract")
    for engine in ("tesseract", "tesserocr"):
        yield Figure(
            f"run -e {engine}", bench.ours(engine).seconds, "s", peer.seconds, "expert's pytesseract script"
        )
    ours = bench.ours("tesseract")
    yield Figure("tesseract: texts that differ from the script's", differing(ours, peer), "documents")
    again = bench.run_command("tesseract", ours.folder, "--regime", "0-shot")
    yield Figure("a finished run, repeated", command_seconds(*again, repeats=3))
