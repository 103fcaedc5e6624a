"""Keys and values by punctuation and layout, with no model and no list of keys."""

from collections.abc import Sequence

import ocrbench


class Rules(ocrbench.Extractor):
    """Pairs by colons, gaps and line wraps. Needs no model and no keys."""

    name = "rules"

    def batch_size(self) -> int:
        return 256

    def extract(self, passages: Sequence[ocrbench.Passage]) -> list[ocrbench.Extraction]:
        from ocrbench_rules.values import find_pairs

        return [ocrbench.Extraction(find_pairs(passage.text)) for passage in passages]


@ocrbench.hookimpl
def ocrbench_extractors() -> list[type[ocrbench.Extractor]]:
    return [Rules]
