"""Keys and values by sequence labelling, paired afterwards."""

from collections.abc import Sequence

import ocrbench


class Tagger(ocrbench.TrainableExtractor):
    """An encoder that tags keys and values. `ocrbench train` makes its model."""

    name = "tagger"
    libraries = ("torch", "transformers")
    recipe = ocrbench.Recipe(
        "FacebookAI/roberta-base", epochs=5, learning_rate=8e-5, batch_size=4, bilstm=True, crf=True
    )

    class Options(ocrbench.Options):
        model: str = ""

    options: Options

    def fingerprint(self) -> dict[str, str]:
        if not self.options.model:
            raise ocrbench.InputError(
                "tagger needs a model: make one with `ocrbench train DATASET --out DIR`, "
                "then use tagger:model=DIR"
            )
        return {
            **super().fingerprint(),
            "weights": ocrbench.model_version(self.options.model),
            "tagger": ocrbench.SpanTagger.version(),
        }

    def load(self) -> None:
        from ocrbench_tagger.pairing import KEY, VALUE

        self._tagger = ocrbench.SpanTagger.load(self.options.model, [KEY, VALUE])

    def extract(self, passages: Sequence[ocrbench.Passage]) -> list[ocrbench.Extraction]:
        from ocrbench_tagger.pairing import pairs_of

        texts = [passage.text for passage in passages]
        tagged = zip(texts, self._tagger.tag(texts), strict=True)
        return [ocrbench.Extraction(pairs_of(text, spans)) for text, spans in tagged]

    @classmethod
    def train(cls, texts: Sequence[tuple[str, ocrbench.Labels]], training: ocrbench.Training) -> None:
        from ocrbench_tagger.pairing import KEY, VALUE, spans_of

        tagged = [(text, spans_of(text, labels.pairs)) for text, labels in texts if labels.pairs is not None]
        if {span.label for _, spans in tagged for span in spans} != {KEY, VALUE}:
            raise ocrbench.InputError("the labels hold no key and value that can be found in the truth")
        ocrbench.SpanTagger.train(tagged, training)


@ocrbench.hookimpl
def ocrbench_extractors() -> list[type[ocrbench.Extractor]]:
    return [Tagger]
