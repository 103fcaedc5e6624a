"""ocrbench guards its own embedded engines as its users guard theirs."""

import pytest


@pytest.mark.ocrbench("../artifacts", "rapidocr-tuned", regimes="0-shot")
def test_the_embedded_suite(ocr):
    # Another processor rounds differently, and a subset here is only four pages.
    ocr.assert_no_regression("../artifacts/baseline.json", wer=0.03, cer=0.02, values=0.06, fields=0.08)
    ocr.assert_within(wer={"normal": 0.1, "rotated": 0.15})
