"""Cosine similarity of names as an encoder embeds them."""

import json
import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Literal

import numpy as np
import platformdirs
from numpy.typing import NDArray

from ocrbench.hashing import digest
from ocrbench.knowledge.bases import KnowledgeBase
from ocrbench.progress import progress_bar
from ocrbench.training.pretrained import load_pretrained, model_version

Pooling = Literal["cls", "mean"]
Vectors = NDArray[np.float32]

NAMES_IN_A_FILE = 2_048
BATCH_SIZE = 64
MOST_TOKENS = 64


def index_folder() -> Path:
    return Path(os.environ.get("OCRBENCH_INDEXES") or platformdirs.user_cache_path("ocrbench") / "indexes")


class EmbeddingIndex:
    """A base's names are embedded once and kept, a file at a time, so that a stop loses little.

    Mentions, and the names that come from a corpus, are never written to disk.
    """

    def __init__(self, base: KnowledgeBase, model: str, pooling: Pooling | None = None) -> None:
        version = model_version(model)
        self._model, self._tokenizer = load_pretrained("AutoModel", model)
        self._pooling = pooling or self._own_pooling()
        chunks = [
            ([name for name, _ in source.entries[start : start + NAMES_IN_A_FILE]], source.is_private)
            for source in base.sources
            for start in range(0, len(source.entries), NAMES_IN_A_FILE)
        ]
        self._vectors: list[Vectors] = []
        with progress_bar("indexing names", len(chunks)) as advance:
            for names, is_private in chunks:
                file = index_folder() / f"{digest(version, self._pooling, MOST_TOKENS, names)}.npy"
                self._vectors.append(self._embed(names) if is_private else self._kept(names, file))
                advance()

    def similarities(self, mentions: Sequence[str]) -> Iterator[Vectors]:
        """For each mention, its similarity to every name."""
        for start in range(0, len(mentions), BATCH_SIZE):
            embedded = self._embed(mentions[start : start + BATCH_SIZE])
            yield from np.hstack([embedded @ vectors.T for vectors in self._vectors])

    def _own_pooling(self) -> Pooling:
        """What a sentence-transformers model states, and otherwise CLS, as SapBERT is trained with."""
        from transformers.utils.hub import cached_file

        try:
            stated = cached_file(self._model.config.name_or_path, "1_Pooling/config.json")
        except OSError:
            return "cls"
        return (
            "mean"
            if stated and json.loads(Path(stated).read_bytes()).get("pooling_mode_mean_tokens")
            else "cls"
        )

    def _kept(self, names: Sequence[str], file: Path) -> Vectors:
        with suppress(OSError, ValueError, EOFError):
            kept: Vectors = np.load(file, mmap_mode="r")
            return kept
        vectors = self._embed(names)
        file.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
        partial = file.with_suffix(f".{os.getpid()}.npy")
        np.save(partial, vectors)
        partial.replace(file)
        return vectors

    def _embed(self, names: Sequence[str]) -> Vectors:
        import torch

        order = sorted(range(len(names)), key=lambda index: len(names[index]))
        batches = []
        for start in range(0, len(order), BATCH_SIZE):
            texts = [" ".join(names[index].split()) for index in order[start : start + BATCH_SIZE]]
            inputs = self._tokenizer(
                texts, padding=True, truncation=True, max_length=MOST_TOKENS, return_tensors="pt"
            ).to(self._model.device)
            with torch.inference_mode():
                states = self._model(**inputs).last_hidden_state
            # The sum has the mean's direction.
            summed = (states * inputs["attention_mask"][..., None]).sum(1)
            pooled = states[:, 0] if self._pooling == "cls" else summed
            batches.append(torch.nn.functional.normalize(pooled).cpu().numpy())
        vectors: Vectors = np.concatenate(batches)[np.argsort(order)]
        return vectors
