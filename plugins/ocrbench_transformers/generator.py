"""A Transformers chat model on this machine, text-only or vision-language."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, Literal

import pydantic

import ocrbench
from ocrbench_chat.client import JsonObject, Message, Reply


class GeneratorOptions(ocrbench.Options):
    """`model` is a folder, or a name on the Hugging Face Hub."""

    model: str = pydantic.Field(min_length=1)
    revision: str | None = None
    max_tokens: pydantic.PositiveInt = 4096
    device: str | None = None
    dtype: Literal["float32", "bfloat16", "float16"] | None = None
    processor: JsonObject = pydantic.Field(default_factory=dict)


class Generator:
    """Decodes greedily, on a GPU where there is one. Never runs code that comes with a model."""

    def __init__(self, options: GeneratorOptions, threads: int) -> None:
        import torch
        import transformers

        torch.set_num_threads(threads)
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        folder = Path(options.model).expanduser()
        source = str(folder) if folder.is_dir() else options.model
        origin: dict[str, Any] = {"revision": options.revision, "trust_remote_code": False}

        config = transformers.AutoConfig.from_pretrained(source, **origin)
        self.sees_images = type(config) in transformers.MODEL_FOR_IMAGE_TEXT_TO_TEXT_MAPPING
        reader: Any = transformers.AutoProcessor if self.sees_images else transformers.AutoTokenizer
        writer: Any = (
            transformers.AutoModelForImageTextToText
            if self.sees_images
            else transformers.AutoModelForCausalLM
        )
        self._processor = reader.from_pretrained(source, **{**options.processor, **origin})
        if not getattr(self._processor, "chat_template", None):
            raise ocrbench.InputError(
                f"{options.model} has no chat template: name an instruction-tuned model"
            )

        device = torch.device(
            options.device or torch.accelerator.current_accelerator(check_available=True) or "cpu"
        )
        # Most processors have no fast half-precision arithmetic.
        dtype = options.dtype or ("float32" if device.type == "cpu" else "auto")
        model, loading = writer.from_pretrained(source, dtype=dtype, output_loading_info=True, **origin)
        if missing := sorted(loading["missing_keys"]):
            raise ocrbench.InputError(
                f"{options.model} lacks weights, which would be random: {missing[0]}, ..."
            )
        self._model = model.to(device)
        self._max_tokens = options.max_tokens

    def complete(self, messages: Sequence[Message], max_tokens: int | None = None) -> Reply:
        """The model's next turn. An image is a part `{"type": "image", "image": <PIL image>}`."""
        if self.sees_images:
            messages = [_in_parts(message) for message in messages]
        inputs = self._processor.apply_chat_template(
            messages, add_generation_prompt=True, tokenize=True, return_dict=True, return_tensors="pt"
        )
        inputs = (
            inputs.to(self._model.device, self._model.dtype)
            if self.sees_images
            else inputs.to(self._model.device)
        )
        sent = inputs["input_ids"].shape[1]
        limit = max_tokens or self._max_tokens
        # Past its context a model does not fail: it writes nonsense.
        if context := getattr(self._model.config.get_text_config(), "max_position_embeddings", None):
            if sent >= context:
                raise ocrbench.OcrbenchError(
                    f"the prompt has {sent:,} tokens and the model holds {context:,}"
                )
            limit = min(limit, context - sent)
        tokens = self._model.generate(**inputs, max_new_tokens=limit, do_sample=False)[0, sent:]
        content = self._processor.decode(tokens, skip_special_tokens=True, clean_up_tokenization_spaces=False)
        return Reply(content, len(tokens) >= limit, ocrbench.Usage(sent, len(tokens)))


def _in_parts(message: Message) -> Message:
    content = message["content"]
    return (
        {**message, "content": [{"type": "text", "text": content}]} if isinstance(content, str) else message
    )
