"""SQuAD 2.0 decoding over sliding windows."""

from collections.abc import Sequence
from typing import Any

import ocrbench

WINDOWS_AT_ONCE = 8
MOST_ANSWER_TOKENS = 64

Span = tuple[int, int]


class Answerer:
    """Answers with the best span of any window, unless no answer leads it by `null_margin` or more."""

    def __init__(self, model: str, window: int, null_margin: float) -> None:
        self._model, self._tokenizer = ocrbench.load_pretrained("AutoModelForQuestionAnswering", model)
        self._window = min(window, self._tokenizer.model_max_length)
        self._null_margin = null_margin

    def answer(self, asked: Sequence[tuple[str, str]]) -> list[Span | None]:
        """For each question and text, the span of the text that answers it."""
        import torch

        if not asked:
            return []
        encoded = self._tokenizer(
            [self._shortened(question) for question, _ in asked],
            [text for _, text in asked],
            truncation="only_second",
            max_length=self._window,
            stride=self._window // 4,
            return_overflowing_tokens=True,
            return_offsets_mapping=True,
        )
        best: list[tuple[float, Span | None]] = [(-self._null_margin, None)] * len(asked)
        order = sorted(range(len(encoded["input_ids"])), key=lambda index: len(encoded["input_ids"][index]))
        names = [name for name in self._tokenizer.model_input_names if name in encoded]
        for first in range(0, len(order), WINDOWS_AT_ONCE):
            batch = order[first : first + WINDOWS_AT_ONCE]
            rows = {name: [encoded[name][index] for index in batch] for name in names}
            inputs = self._tokenizer.pad(rows, padding_side="right", return_tensors="pt")
            with torch.inference_mode():
                output = self._model(**inputs.to(self._model.device))
            for index, starts, ends in zip(batch, output.start_logits, output.end_logits, strict=True):
                in_text = [place for place, part in enumerate(encoded.sequence_ids(index)) if part == 1]
                if not in_text:
                    continue
                lead, start, end = _best_span(starts, ends, slice(in_text[0], in_text[-1] + 1))
                question, offsets = (
                    encoded["overflow_to_sample_mapping"][index],
                    encoded["offset_mapping"][index],
                )
                if lead > best[question][0]:
                    best[question] = lead, (offsets[start][0], offsets[end][1])
        return [span for _, span in best]

    def _shortened(self, question: str) -> str:
        """Cut to a quarter of the window, which leaves room for the text."""
        offsets = self._tokenizer(question, add_special_tokens=False, return_offsets_mapping=True)[
            "offset_mapping"
        ]
        most = self._window // 4
        return question[: offsets[most][0]] if len(offsets) > most else question


def _best_span(starts: Any, ends: Any, text: slice) -> tuple[float, int, int]:
    """The best span's lead over no answer, which is the first token's score, and its first and last token."""
    import torch

    scores = starts[text, None] + ends[None, text]
    allowed = torch.ones_like(scores, dtype=torch.bool).triu().tril(MOST_ANSWER_TOKENS - 1)
    start, end = divmod(int(scores.masked_fill(~allowed, -torch.inf).argmax()), len(scores))
    return float(scores[start, end] - starts[0] - ends[0]), text.start + start, text.start + end
