"""What OCR errors do to the fields that are extracted from the text."""
