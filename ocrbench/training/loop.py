"""The one training loop: seeded, resumable, and on a GPU when there is one."""

from __future__ import annotations

import logging
import sys
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ocrbench.errors import InputError, OcrbenchError
from ocrbench.hashing import digest
from ocrbench.progress import progress_bar
from ocrbench.training.schedule import Step, Training

if TYPE_CHECKING:
    import torch

log = logging.getLogger("ocrbench")

CHECKPOINT = "checkpoint.safetensors"
SECONDS_BETWEEN_CHECKPOINTS = 120.0
WARM_UP_SHARE = 0.06
UNTRAINED_RATE = 20
UNSCORED = -100


@dataclass(frozen=True)
class Tokens:
    """One training example: token ids, and for each its target or UNSCORED."""

    ids: list[int]
    targets: list[int]


def fit(
    model: Any,
    examples: Sequence[Tokens],
    training: Training,
    augment: Callable[[Tokens], Tokens] = lambda example: example,
    *,
    weigh_by_targets: bool = False,
    untrained: Iterable[torch.Tensor] = (),
) -> None:
    """Train `model`, which returns a `loss` when called with `input_ids`, `attention_mask` and `labels`.

    A checkpoint in `training.out` is resumed from, and gives the weights that an unbroken run would.
    `augment` keeps that so by drawing from torch's generator, which is seeded at each step.
    With `weigh_by_targets` every target counts the same, however few there are in its batch.
    `untrained` weights, which start from nothing, learn faster than the rest.
    """
    import torch

    if not examples:
        raise InputError("there is no text to train on")
    batches = training.batches([len(example.ids) for example in examples])
    job = digest(
        training.base,
        training.learning_rate,
        training.seed,
        batches,
        [(example.ids, example.targets) for example in examples],
    )
    weights = {name: weight for name, weight in model.named_parameters() if weight.requires_grad}
    fast = list(untrained)
    slow = [weight for weight in weights.values() if not any(weight is other for other in fast)]
    optimizer = torch.optim.AdamW([{"params": slow}, {"params": fast}], fused=True)
    checkpoint = training.out / CHECKPOINT
    training.out.mkdir(parents=True, exist_ok=True)
    done = _restore(checkpoint, job, weights, optimizer) if checkpoint.exists() else 0
    targets = [sum(target != UNSCORED for target in example.targets) for example in examples]
    usual_targets = training.batch_size * sum(targets) / len(targets)
    saved_at = time.monotonic()
    model.train()
    with progress_bar("training", len(batches) - done) as advance:
        for step in range(done, len(batches)):
            torch.manual_seed(int(digest(training.seed, step)[:12], 16))
            for group, factor in zip(optimizer.param_groups, (1, UNTRAINED_RATE), strict=True):
                group["lr"] = factor * training.learning_rate * _rate_share(step, len(batches))
            batch = [augment(examples[index]) for index in batches[step]]
            labels = padded([example.targets for example in batch], UNSCORED, model.device)
            loss = model(**model_inputs([example.ids for example in batch], model), labels=labels).loss
            if not loss.isfinite():
                raise OcrbenchError(f"training diverged at step {step + 1}: use a lower learning rate")
            share = sum(targets[index] for index in batches[step]) / usual_targets if weigh_by_targets else 1
            (loss * share).backward()
            torch.nn.utils.clip_grad_norm_(weights.values(), 1.0)
            optimizer.step()
            optimizer.zero_grad()
            if time.monotonic() - saved_at >= SECONDS_BETWEEN_CHECKPOINTS:
                _save(checkpoint, job, step + 1, weights, optimizer)
                saved_at = time.monotonic()
                if not sys.stderr.isatty():
                    log.info("step %d of %d is saved; loss %.2f", step + 1, len(batches), loss.item())
            advance()
            training.on_step(Step(step + 1, len(batches), loss.item()))
    model.eval()


def save_trained(model: Any, tokenizer: Any, training: Training) -> None:
    """Write the finished model as safetensors, and only then drop the checkpoint."""
    model.save_pretrained(training.out)
    tokenizer.save_pretrained(training.out)
    (training.out / CHECKPOINT).unlink(missing_ok=True)


def padded(rows: Sequence[list[int]], filler: int, device: torch.device) -> torch.Tensor:
    import torch

    width = max(map(len, rows))
    return torch.tensor([row + [filler] * (width - len(row)) for row in rows], device=device)


def model_inputs(rows: Sequence[list[int]], model: Any) -> dict[str, torch.Tensor]:
    return {
        "input_ids": padded(rows, model.config.pad_token_id or 0, model.device),
        "attention_mask": padded([[1] * len(row) for row in rows], 0, model.device),
    }


def _rate_share(step: int, steps: int) -> float:
    warm_up = max(1.0, WARM_UP_SHARE * steps)
    return min((step + 1) / warm_up, (steps - step) / max(1.0, steps - warm_up), 1.0)


def _save(file: Path, job: str, done: int, weights: dict[str, Any], optimizer: torch.optim.Optimizer) -> None:
    from safetensors.torch import save_file

    tensors = {f"weight/{name}": weight.detach() for name, weight in weights.items()}
    for index, state in optimizer.state_dict()["state"].items():
        tensors |= {f"{index}/{name}": tensor for name, tensor in state.items()}
    partial = file.with_suffix(".partial")
    save_file(tensors, partial, {"job": job, "done": str(done)})
    partial.replace(file)


def _restore(file: Path, job: str, weights: dict[str, Any], optimizer: torch.optim.Optimizer) -> int:
    from safetensors import safe_open

    state: dict[int, dict[str, Any]] = {}
    with safe_open(file, "pt") as saved:
        if saved.metadata()["job"] != job:
            raise InputError(
                f"{file} is from training with other data or settings: "
                "give the same ones to resume, or use another folder"
            )
        for key in saved.keys():  # noqa: SIM118 (not a mapping)
            owner, name = key.split("/", 1)
            if owner == "weight":
                weights[name].data.copy_(saved.get_tensor(key))
            else:
                state.setdefault(int(owner), {})[name] = saved.get_tensor(key).clone()
        done = int(saved.metadata()["done"])
    optimizer.load_state_dict({**optimizer.state_dict(), "state": state})
    return done
