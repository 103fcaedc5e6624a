"""ocrbench guards its own embedded engines as its users guard theirs."""

import pytest


@pytest.mark.ocrbench("../artifacts", "rapidocr-tuned", regimes="0-shot")
def test_the_embedded_suite(ocr):
    # Another processor rounds differently, and a subset here is only four pages.
    # On pages that are barely legible, one letter's difference moves several fields.
    slack = 3 if ocr.subset in ("handwriting", "mixed") else 1
    tolerances = {"wer": 0.03, "cer": 0.02, "values": 0.06 * slack, "fields": 0.08 * slack}
    ocr.assert_no_regression("../artifacts/baseline.json", **tolerances)
    ocr.assert_within(wer={"normal": 0.1, "rotated": 0.15})
