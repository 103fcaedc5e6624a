"""Values by extractive question answering, for keys that are known."""

from collections.abc import Sequence

import pydantic

import ocrbench


class Qa(ocrbench.Extractor):
    """An extractive encoder that is asked for each key, and may answer that there is no value."""

    name = "qa"
    libraries = ("torch", "transformers")
    needs_keys = True

    class Options(ocrbench.Options):
        model: str = "deepset/roberta-base-squad2"
        question: str = pydantic.Field("What is the {key}?", pattern=r"\{key\}")
        null_margin: float = 0.0
        window: int = pydantic.Field(384, ge=64)

    options: Options

    def fingerprint(self) -> dict[str, str]:
        return {
            **super().fingerprint(),
            "weights": ocrbench.model_version(self.options.model),
        }

    def batch_size(self) -> int:
        return 2

    def load(self) -> None:
        from ocrbench_qa.answering import Answerer

        self._answerer = Answerer(self.options.model, self.options.window, self.options.null_margin)

    def extract(self, passages: Sequence[ocrbench.Passage]) -> list[ocrbench.Extraction]:
        asked = [
            (query.question or self.options.question.replace("{key}", query.key), passage.text)
            for passage in passages
            for query in passage.queries
        ]
        spans = iter(self._answerer.answer(asked))
        return [
            ocrbench.Extraction(
                tuple(
                    ocrbench.Pair(query.key, passage.text[slice(*span)] if span else "", None, span)
                    for query, span in zip(passage.queries, spans, strict=False)
                )
            )
            for passage in passages
        ]


@ocrbench.hookimpl
def ocrbench_extractors() -> list[type[ocrbench.Extractor]]:
    return [Qa]
