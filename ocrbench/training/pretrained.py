"""Hugging Face models, by name or from a folder."""

from pathlib import Path
from typing import Any

from ocrbench.errors import InputError
from ocrbench.file_digests import digest_files


def model_version(name: str, revision: str | None = None) -> str:
    """A hash of the model's folder, or its commit on the Hub. Imports no torch. Raises InputError."""
    folder = Path(name).expanduser()
    if (folder / "config.json").is_file():
        return digest_files(folder)
    if folder.exists() or name.startswith((".", "/", "~")):
        raise InputError(f"{folder} is not a model's folder: it has no config.json")

    import huggingface_hub

    try:
        config = huggingface_hub.hf_hub_download(name, "config.json", revision=revision)
    except Exception as error:  # the Hub's client raises errors of many unrelated classes
        raise InputError(f"{name} is neither a folder nor a model within reach: {error}") from error
    return Path(config).parent.name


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
