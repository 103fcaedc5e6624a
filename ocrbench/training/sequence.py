"""The optional layers over a token classifier: a BiLSTM, and a CRF over the tags of successive words."""

from dataclasses import dataclass
from typing import Any

import torch
from safetensors.torch import load_file, save_file
from transformers.utils.hub import cached_file

from ocrbench.training.loop import UNSCORED

LAYERS_FILE = "layers.safetensors"
LSTM_WIDTH = 128
DROPOUT = 0.1
# Finite, so that gradients are too.
BARRED = -1e4


@dataclass(frozen=True)
class Output:
    logits: torch.Tensor
    loss: torch.Tensor | None


class SequenceModel(torch.nn.Module):
    """A Hugging Face token classifier with the layers that its config's `bilstm` and `crf` ask for."""

    def __init__(self, classifier: Any, allowed: list[list[bool]]) -> None:
        """`allowed[a][b]` says whether tag b may follow tag a."""
        super().__init__()
        self.classifier, self.config, self.device = classifier, classifier.config, classifier.device
        self.has_bilstm, self.has_crf = (getattr(self.config, name, False) for name in ("bilstm", "crf"))
        tags = self.config.num_labels
        self.layers = torch.nn.Module()
        if self.has_bilstm:
            self.layers.lstm = torch.nn.LSTM(self.config.hidden_size, LSTM_WIDTH, bidirectional=True)
            self.layers.projection = torch.nn.Linear(2 * LSTM_WIDTH, tags)
        if self.has_crf:
            self.layers.transitions = torch.nn.Parameter(torch.zeros(tags, tags))
        self.layers.to(self.device)
        self._bars = torch.where(torch.tensor(allowed, device=self.device), 0.0, BARRED)

    def transitions(self) -> torch.Tensor:
        """The score of each tag after each other."""
        return self._bars + self.layers.get_parameter("transitions") if self.has_crf else self._bars

    def forward(
        self, input_ids: torch.Tensor, attention_mask: torch.Tensor, labels: torch.Tensor | None = None
    ) -> Output:
        encoded = self.classifier(
            input_ids=input_ids, attention_mask=attention_mask, output_hidden_states=self.has_bilstm
        )
        logits = encoded.logits
        if self.has_bilstm:
            # Added to the encoder's own scores: as the only path, a new LSTM slows the first steps.
            logits = logits + self._bilstm(encoded.hidden_states[-1], attention_mask)
        if labels is None:
            return Output(logits, None)
        if self.has_crf:
            return Output(logits, crf_loss(logits, labels, self.transitions()))
        return Output(logits, torch.nn.functional.cross_entropy(logits.flatten(0, 1), labels.flatten()))

    def _bilstm(self, states: torch.Tensor, attention_mask: torch.Tensor) -> torch.Tensor:
        lstm, projection = map(self.layers.get_submodule, ("lstm", "projection"))
        states = torch.nn.functional.dropout(states, DROPOUT, self.training)
        # A row at a time: padding must not reach the backward pass, and packed rows are slow on a CPU.
        rows = [lstm(row[:length])[0] for row, length in zip(states, attention_mask.sum(1), strict=True)]
        scores: torch.Tensor = projection(torch.nn.utils.rnn.pad_sequence(rows, batch_first=True))
        return scores

    def save_pretrained(self, folder: Any) -> None:
        self.classifier.save_pretrained(folder)
        if weights := self.layers.state_dict():
            save_file({name: weight.cpu().clone() for name, weight in weights.items()}, folder / LAYERS_FILE)

    def load_layers(self) -> None:
        if self.has_bilstm or self.has_crf:
            self.layers.load_state_dict(load_file(str(cached_file(self.config.name_or_path, LAYERS_FILE))))


def crf_loss(logits: torch.Tensor, labels: torch.Tensor, transitions: torch.Tensor) -> torch.Tensor:
    """The negative log-likelihood of the scored tokens' tags, for each such token."""
    is_scored = labels != UNSCORED
    counts = is_scored.sum(1)
    scores, tags = (
        torch.nn.utils.rnn.pad_sequence(list(whole[is_scored].split(counts.tolist())), batch_first=True)
        for whole in (logits, labels)
    )
    if not tags.numel():
        return logits.sum() * 0
    is_real = torch.arange(tags.shape[1], device=tags.device) < counts[:, None]
    gold = (scores.gather(2, tags[..., None])[..., 0] * is_real).sum()
    gold = gold + (transitions[tags[:, :-1], tags[:, 1:]] * is_real[:, 1:]).sum()
    paths = scores[:, 0]
    for step, goes_on in zip(scores.unbind(1)[1:], is_real.unbind(1)[1:], strict=True):
        paths = torch.where(goes_on[:, None], (paths[..., None] + transitions).logsumexp(1) + step, paths)
    return ((paths.logsumexp(1) * is_real[:, 0]).sum() - gold) / counts.sum()
