"""Defaults that the command's help shows, kept apart from the slow imports of the code that uses them."""

STRICT = "strict"
NGRAMS = "ngrams"
CANDIDATES = 5
SYNTHETIC_PAGES = 144
PAGE_TIMEOUT = 300.0
BREAKING_WER = 0.10
