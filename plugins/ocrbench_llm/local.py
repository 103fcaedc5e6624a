"""A decoder on this machine: batched generation, and fine-tuning."""

from collections.abc import Sequence
from typing import Any

import ocrbench
from ocrbench_chat.client import Reply
from ocrbench_llm import prompts
from ocrbench_transformers.generator import Generator

CHUNK = 800
CHUNKS_AT_ONCE = 16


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
        tokenizer = self._processor
        tokenizer.pad_token = tokenizer.pad_token or tokenizer.eos_token
        inputs = tokenizer.pad({"input_ids": rows}, padding_side="left", return_tensors="pt")
        sent = inputs["input_ids"].shape[1]
        written = self._model.generate(
            **inputs.to(self._model.device),
            max_new_tokens=self._max_tokens,
            do_sample=False,
            pad_token_id=tokenizer.pad_token_id,
        )[:, sent:].tolist()
        return [
            Reply(
                tokenizer.decode(row, skip_special_tokens=True, clean_up_tokenization_spaces=False),
                cut_off=len(row) == self._max_tokens and row[-1] not in tokenizer.all_special_ids,
            )
            for row in written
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
    ocrbench.fit(model, examples, training)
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
