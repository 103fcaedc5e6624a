"""An encoder that labels spans of text, whatever the labels stand for."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import regex

from ocrbench.documents import Span
from ocrbench.errors import InputError
from ocrbench.file_digests import digest_files
from ocrbench.hashing import digest
from ocrbench.training.loop import UNSCORED, Tokens, fit, model_inputs, save_trained
from ocrbench.training.pretrained import load_pretrained
from ocrbench.training.schedule import Training

WINDOW = 254
OVERLAP = 64
# Most tokenizers drop line ends. A stand-in of the same length keeps them, and keeps every offset.
LINE_END = "¶"
# Engines differ in where they end lines, so a training window loses one of these shares of its line ends.
LINE_END_DROPOUT = (0.0, 0.0, 0.3, 0.6)
# What opening a span costs, in log-probability. With no cost and no CRF, a doubtful span falls apart.
SPAN_COST = 1.5
OUTSIDE = "O"

_INSIDE_A_WORD = regex.compile(r"(?<=[\p{Cased}\d])[\p{Cased}\d]")


@dataclass(frozen=True)
class Tagged:
    """A half-open span and its label."""

    start: int
    end: int
    label: str


class SpanTagger:
    """BIO sequence labelling by any Hugging Face encoder, in overlapping windows."""

    def __init__(self, classifier: Any, tokenizer: Any) -> None:
        from ocrbench.training.sequence import SequenceModel

        self._tags = [classifier.config.id2label[index] for index in range(classifier.config.num_labels)]
        self._model = SequenceModel(classifier, allowed_successions(self._tags)).eval()
        self._tokenizer = tokenizer
        self._opening, *self._closing = tokenizer("")["input_ids"]
        self._line_end = LINE_END if getattr(classifier.config, "line_ends", False) else " "

    @staticmethod
    def version() -> str:
        """A hash of the code that shapes its spans, for a fingerprint."""
        return digest([digest_files(Path(__file__).with_name(name)) for name in ("tagger.py", "sequence.py")])

    @classmethod
    def load(cls, name: str, labels: Sequence[str]) -> Self:
        """A trained tagger, which must know `labels`."""
        tagger = cls(*load_pretrained("AutoModelForTokenClassification", name))
        if any(f"B-{label}" not in tagger._tags for label in labels):
            raise InputError(f"model {name!r} does not tag {' and '.join(labels)}: see `ocrbench train`")
        tagger._model.load_layers()
        return tagger

    @classmethod
    def train(
        cls, texts: Sequence[tuple[str, Sequence[Tagged]]], training: Training, *, line_ends: bool = True
    ) -> Self:
        """Fine-tune `training.base` on texts with their spans, and save it in `training.out`.

        Without `line_ends` the model reads them as spaces, which suits prose.
        """
        import torch

        labels = sorted({span.label for _, spans in texts for span in spans})
        tags = [OUTSIDE, *(f"{place}-{label}" for label in labels for place in "BI")]
        torch.manual_seed(training.seed)
        classifier, tokenizer = load_pretrained(
            "AutoModelForTokenClassification",
            training.base,
            id2label=dict(enumerate(tags)),
            label2id={tag: index for index, tag in enumerate(tags)},
            ignore_mismatched_sizes=True,
        )
        classifier.config.update({"bilstm": training.bilstm, "crf": training.crf, "line_ends": line_ends})
        # A small training set would move only the few words that it holds, at a cost at every step.
        classifier.get_input_embeddings().requires_grad_(False)
        tagger = cls(classifier, tokenizer)
        examples = [example for text, spans in texts for example in tagger._examples(text, spans)]
        fit(
            tagger._model,
            examples,
            training,
            tagger._drop_line_ends,
            untrained=tagger._model.layers.parameters(),
        )
        save_trained(tagger._model, tokenizer, training)
        return tagger

    def tag(self, texts: Sequence[str], batch_size: int = 8) -> list[list[Tagged]]:
        """The spans of each text, in order."""
        import numpy as np
        import torch

        tokens = [self._tokenize(text) for text in texts]
        scores = [np.zeros((len(ids), len(self._tags))) for ids, _ in tokens]
        windows = [
            (self._framed(ids[window]), text_scores[window], weights)
            for (ids, _), text_scores in zip(tokens, scores, strict=True)
            for window, weights in _weighted_windows(len(ids))
        ]
        windows.sort(key=lambda window: len(window[0]))
        for start in range(0, len(windows), batch_size):
            batch = windows[start : start + batch_size]
            with torch.inference_mode():
                logits = self._model(**model_inputs([ids for ids, *_ in batch], self._model)).logits
            for (_, sums, weights), row in zip(batch, logits.log_softmax(-1).cpu().numpy(), strict=True):
                sums += weights[:, None] * row[1 : 1 + len(sums)]
        return [
            self._spans(text, offsets, text_scores)
            for text, (_, offsets), text_scores in zip(texts, tokens, scores, strict=True)
        ]

    def _tokenize(self, text: str) -> tuple[list[int], list[Span]]:
        marked = text.replace("\n", self._line_end)
        encoded = self._tokenizer(marked, add_special_tokens=False, return_offsets_mapping=True)
        # Some tokenizers count the space before a word as part of it.
        offsets = [(end - len(marked[start:end].lstrip()), end) for start, end in encoded["offset_mapping"]]
        return encoded["input_ids"], offsets

    def _framed(self, ids: list[int]) -> list[int]:
        return [self._opening, *ids, *self._closing]

    def _examples(self, text: str, spans: Sequence[Tagged]) -> list[Tokens]:
        ids, offsets = self._tokenize(text)
        span_at = {place: span for span in spans for place in range(span.start, span.end)}
        targets, previous = [], None
        for start, _ in offsets:
            if _INSIDE_A_WORD.match(text, start):
                targets.append(UNSCORED)
                continue
            span = span_at.get(start)
            tag = f"{'I' if span == previous else 'B'}-{span.label}" if span else OUTSIDE
            targets.append(self._tags.index(tag))
            previous = span
        return [
            Tokens(self._framed(ids[window]), [UNSCORED, *targets[window], *[UNSCORED] * len(self._closing)])
            for window in _windows(len(ids))
        ]

    def _drop_line_ends(self, example: Tokens) -> Tokens:
        import torch

        if self._line_end != LINE_END:
            return example
        line_end = self._tokenize("\n")[0][-1]
        share = LINE_END_DROPOUT[int(torch.randint(len(LINE_END_DROPOUT), ()))]
        draws = torch.rand(len(example.ids)).tolist()
        kept = [
            index for index, token in enumerate(example.ids) if token != line_end or draws[index] >= share
        ]
        return Tokens([example.ids[index] for index in kept], [example.targets[index] for index in kept])

    def _spans(self, text: str, offsets: list[Span], scores: Any) -> list[Tagged]:
        words: list[Span] = []
        first_tokens = []
        for index, (start, end) in enumerate(offsets):
            if words and _INSIDE_A_WORD.match(text, start):
                words[-1] = (words[-1][0], end)
            else:
                words.append((start, end))
                first_tokens.append(index)
        costs = [SPAN_COST * (tag.startswith("B-") and not self._model.has_crf) for tag in self._tags]
        transitions = self._model.transitions().detach().cpu().numpy()
        tags = best_tags(scores[first_tokens] - costs, self._tags, transitions)
        spans: list[Tagged] = []
        for (start, end), tag in zip(words, tags, strict=True):
            if tag.startswith("B-"):
                spans.append(Tagged(start, end, tag[2:]))
            elif tag != OUTSIDE and text[start:end].strip():
                spans[-1] = Tagged(spans[-1].start, end, tag[2:])
        return [
            Tagged(span.end - len(found), span.end, span.label)
            for span in spans
            if (found := text[span.start : span.end].lstrip())
        ]


def allowed_successions(tags: Sequence[str]) -> list[list[bool]]:
    """For each tag, which may follow it: I-x follows only B-x or I-x."""
    return [[not tag.startswith("I-") or tag[2:] == last[2:] for tag in tags] for last in tags]


def best_tags(scores: Any, tags: Sequence[str], transitions: Any) -> list[str]:
    """The likeliest tag for each row of log-probabilities, given the score of each tag after each other."""
    import numpy as np

    best = np.where(np.array(tags) == OUTSIDE, 0.0, -np.inf)
    came_from = []
    for row in scores:
        paths = best[:, None] + transitions
        came_from.append(paths.argmax(axis=0))
        best = paths.max(axis=0) + row
    path = [int(best.argmax())]
    for origins in reversed(came_from):
        path.append(int(origins[path[-1]]))
    return [tags[index] for index in reversed(path[:-1])]


def _windows(tokens: int) -> list[slice]:
    starts = range(0, max(tokens - OVERLAP, min(tokens, 1)), WINDOW - OVERLAP)
    return [slice(start, start + WINDOW) for start in starts]


def _weighted_windows(tokens: int) -> list[tuple[slice, Any]]:
    """Where two overlap, a token's weights sum to one, and the window with more context around it leads."""
    import numpy as np

    tent = np.minimum(np.arange(WINDOW), np.arange(WINDOW)[::-1]) + 1.0
    totals = np.zeros(tokens)
    for window in _windows(tokens):
        totals[window] += tent[: len(totals[window])]
    return [(window, tent[: len(totals[window])] / totals[window]) for window in _windows(tokens)]
