"""The work behind the `ocrbench` mark and the `ocr` fixture, whose hooks are in `pytest_ocrbench`."""
