"""The class that extractor plugins subclass."""

from ocrbench.components import Component


class Extractor(Component):
    """Finds fields or symptoms in text."""
