"""A decoder on this machine: batched generation, and fine-tuning."""

import inspect
from collections.abc import Sequence
from typing import Any

import ocrbench
from ocrbench_chat.client import Reply
from ocrbench_llm import prompts
from ocrbench_transformers.generator import Generator

CHUNK = 800
CHUNKS_AT_ONCE = 32


class BatchGenerator(Generator):
    """Decodes many chunks at once, which on a processor costs little more than one."""

    def replies(self, texts: Sequence[str]) -> list[Reply]:
        if self.sees_images:
            return [self.complete(prompts.conversation(text)) for text in texts]
        rows = [_prompt_ids(self._processor, text) for text in texts]
        order = sorted(range(len(rows)), key=lambda index: len(rows[index]))
        replies: dict[int, Reply] = {}
        for first in range(0, len(order), CHUNKS_AT_ONCE):
            batch = order[first : first + CHUNKS_AT_ONCE]
            replies.update(zip(batch, self._generate([rows[index] for index in batch]), strict=True))
        return [replies[index] for index in range(len(rows))]

    def _generate(self, rows: list[list[int]]) -> list[Reply]:
        """Greedy. Not `generate`, which goes on computing finished rows until the longest ends."""
        import torch

        model, tokenizer = self._model, self._processor
        width = max(map(len, rows))
        ids = torch.tensor([[0] * (width - len(row)) + row for row in rows], device=model.device)
        mask = torch.tensor([[0] * (width - len(row)) + [1] * len(row) for row in rows], device=model.device)
        ends = model.generation_config.eos_token_id
        stops = {tokenizer.eos_token_id, *(ends if isinstance(ends, list) else [ends])}
        context = getattr(model.config, "max_position_embeddings", width + self._max_tokens)
        written: list[list[int]] = [[] for _ in rows]
        # Transformers 5 renames it part of the way through.
        cache_name = "cache" if "cache" in inspect.signature(model.forward).parameters else "past_key_values"
        active, cache = list(range(len(rows))), None
        with torch.inference_mode():
            for _ in range(min(self._max_tokens, context - width)):
                positions = (mask.cumsum(-1) - 1).clamp(min=0)[:, -ids.shape[1] :]
                output = model(
                    input_ids=ids,
                    attention_mask=mask,
                    position_ids=positions,
                    use_cache=True,
                    logits_to_keep=1,
                    **{cache_name: cache},
                )
                ids, cache = output.logits.argmax(-1), output[cache_name]
                going = [
                    (place, token) for place, token in enumerate(ids[:, 0].tolist()) if token not in stops
                ]
                for place, token in going:
                    written[active[place]].append(token)
                if len(going) < len(active):
                    places = [place for place, _ in going]
                    active, ids, mask = [active[place] for place in places], ids[places], mask[places]
                    if not active:
                        break
                    cache.reorder_cache(torch.tensor(places, device=model.device))
                mask = torch.cat([mask, torch.ones_like(ids)], dim=1)
        return [
            Reply(
                tokenizer.decode(row, skip_special_tokens=True, clean_up_tokenization_spaces=False),
                index in active,
            )
            for index, row in enumerate(written)
        ]


def fine_tune(texts: Sequence[tuple[str, Sequence[ocrbench.Pair]]], training: ocrbench.Training) -> None:
    """Teach `training.base` to answer each chunk with the pairs whose keys are in it."""
    model, tokenizer = ocrbench.load_pretrained("AutoModelForCausalLM", training.base)
    if not tokenizer.chat_template:
        raise ocrbench.InputError(f"{training.base} has no chat template: name an instruction-tuned model")
    model.get_input_embeddings().requires_grad_(False)
    examples = []
    for text, pairs in texts:
        placed = [(pair.key_span[0], pair) for pair in ocrbench.locate_pairs(text, pairs) if pair.key_span]
        placed.sort(key=lambda entry: (entry[0], entry[1].value_span or (0, 0)))
        for start, end in prompts.chunks(text, CHUNK):
            # A value that lies past the chunk's end is not taught: the model could only make it up.
            inside = [
                pair
                for place, pair in placed
                if start <= place < end and (not pair.value_span or pair.value_span[1] <= end)
            ]
            examples.append(_example(tokenizer, text[start:end], inside))
    # Otherwise the few tokens of an empty answer outweigh all others, and the model learns to find nothing.
    ocrbench.fit(model, examples, training, weigh_by_targets=True)
    ocrbench.save_trained(model, tokenizer, training)


def _prompt_ids(tokenizer: Any, text: str) -> list[int]:
    prompt = tokenizer.apply_chat_template(
        prompts.conversation(text), add_generation_prompt=True, return_dict=True
    )
    return list(prompt["input_ids"])


def _example(tokenizer: Any, text: str, pairs: Sequence[ocrbench.Pair]) -> ocrbench.Tokens:
    turns = [*prompts.conversation(text), {"role": "assistant", "content": prompts.answer(pairs)}]
    ids = list(tokenizer.apply_chat_template(turns, return_dict=True)["input_ids"])
    asked = len(_prompt_ids(tokenizer, text))
    return ocrbench.Tokens(ids, [ocrbench.UNSCORED] * asked + ids[asked:])
