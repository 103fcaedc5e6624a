"""Pairs by structured generation, from an OpenAI-compatible endpoint or a model on this machine."""

import importlib.metadata
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

import pydantic

import ocrbench
from ocrbench_chat.client import NEUTRAL_OPTIONS, ChatClient, ChatError, ChatOptions, Reply
from ocrbench_llm import local, prompts
from ocrbench_transformers.generator import GeneratorOptions

LOCAL_LIBRARIES = ("torch", "transformers")
ENDPOINT_CHUNK = 6000
# An answer is copied from its chunk, so one that is longer than this is most likely a loop.
LOCAL_MAX_TOKENS = 512


class Llm(ocrbench.TrainableExtractor):
    """A decoder that writes the pairs as JSON: at `base_url`, or without one on this machine."""

    name = "llm"
    neutral_options = NEUTRAL_OPTIONS
    recipe = ocrbench.Recipe(
        "HuggingFaceTB/SmolLM2-135M-Instruct", epochs=3, learning_rate=2e-4, batch_size=2
    )

    class Options(ChatOptions):
        base_url: str = ""
        chunk: int | None = pydantic.Field(None, ge=100)
        json_schema: bool = True

    options: Options

    def fingerprint(self) -> dict[str, str]:
        if self.options.base_url:
            return _versions("openai")
        local = self._local_options()
        return {**_versions(*LOCAL_LIBRARIES), "weights": ocrbench.model_version(local.model, local.revision)}

    def batch_size(self) -> int:
        return 2 * self.options.concurrency if self.options.base_url else 20

    def load(self) -> None:
        if self.options.base_url:
            self._client = ChatClient(self.options)
        else:
            import torch

            self._generator = local.BatchGenerator(self._local_options(), torch.get_num_threads())

    def extract(self, passages: Sequence[ocrbench.Passage]) -> list[ocrbench.Extraction | Exception]:
        size = self.options.chunk or (ENDPOINT_CHUNK if self.options.base_url else local.CHUNK)
        spans = [prompts.chunks(passage.text, size) for passage in passages]
        texts = [
            passage.text[slice(*span)] for passage, own in zip(passages, spans, strict=True) for span in own
        ]
        replies = iter(self._replies(texts))
        return [
            _joined(passage.text, [(span, next(replies)) for span in own])
            for passage, own in zip(passages, spans, strict=True)
        ]

    @classmethod
    def train(cls, texts: Sequence[tuple[str, ocrbench.Labels]], training: ocrbench.Training) -> None:
        _versions(*LOCAL_LIBRARIES)
        local.fine_tune(
            [(text, labels.pairs) for text, labels in texts if labels.pairs is not None], training
        )

    def _local_options(self) -> GeneratorOptions:
        is_default = "max_tokens" not in self.options.model_fields_set and self.options.chunk is None
        limit = LOCAL_MAX_TOKENS if is_default else self.options.max_tokens
        return GeneratorOptions(model=self.options.model, max_tokens=limit)

    def _replies(self, texts: Sequence[str]) -> Sequence[Reply | ChatError]:
        if not self.options.base_url:
            return self._generator.replies(texts)
        with ThreadPoolExecutor(self.options.concurrency) as pool:
            return list(pool.map(self._ask, texts))

    def _ask(self, text: str) -> Reply | ChatError:
        response_format = prompts.RESPONSE_FORMAT if self.options.json_schema else None
        try:
            return self._client.complete(prompts.conversation(text), response_format)
        except ChatError as error:
            return error


def _versions(*libraries: str) -> dict[str, str]:
    """Not the class's `libraries`: which are needed depends on where the model is."""
    try:
        return {name: importlib.metadata.version(name) for name in libraries}
    except importlib.metadata.PackageNotFoundError as error:
        raise ocrbench.PluginError(f"llm needs {error.name}: {ocrbench.pip_install(*libraries)}") from None


def _joined(
    text: str, replies: Sequence[tuple[tuple[int, int], Reply | ChatError]]
) -> ocrbench.Extraction | ChatError:
    """The pairs of every chunk that was answered validly, placed within their own chunk."""
    pairs: list[ocrbench.Pair] = []
    error = None
    for (start, end), reply in replies:
        if isinstance(reply, ChatError):
            return reply
        extraction = prompts.parse(reply)
        error = error or extraction.error
        pairs += ocrbench.locate_pairs(text, extraction.pairs, (start, end))
    return ocrbench.Extraction(tuple(pairs), error)


@ocrbench.hookimpl
def ocrbench_extractors() -> list[type[ocrbench.Extractor]]:
    return [Llm]
