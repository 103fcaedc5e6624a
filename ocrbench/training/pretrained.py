"""Hugging Face models, by name or from a folder."""

from pathlib import Path
from typing import Any

from ocrbench.errors import InputError


def load_pretrained(auto_class: str, name: str, **config: Any) -> tuple[Any, Any]:
    """A model of transformers' `auto_class` in float32, on a GPU when there is one, and its tokenizer."""
    import torch
    import transformers

    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    source = str(Path(name).expanduser()) if name.startswith("~") else name
    try:
        tokenizer = transformers.AutoTokenizer.from_pretrained(source, trust_remote_code=False)
        model = getattr(transformers, auto_class).from_pretrained(
            source, dtype=torch.float32, trust_remote_code=False, **config
        )
    except (OSError, ValueError) as error:
        raise InputError(f"model {name!r} cannot be loaded: {str(error).splitlines()[0]}") from error
    return model.to(torch.accelerator.current_accelerator(check_available=True) or "cpu"), tokenizer
