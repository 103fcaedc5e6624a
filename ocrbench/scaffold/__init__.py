"""A new engine's package, ready to install."""

import importlib.resources
import importlib.util
import re
from pathlib import Path
from string import Template

from ocrbench.components import Engine
from ocrbench.errors import InputError
from ocrbench.registry import Registry
from ocrbench.store import CONTROL

NAME = re.compile(r"[a-z][a-z0-9]*([-_][a-z0-9]+)*")
LONGEST_NAME = 40


def create_engine_package(name: str, out: str | Path | None = None) -> Path:
    """Write an engine's package into `out`, by default `ocrbench-NAME`, and return that folder.

    The engine works as written, by calling RapidOCR. Nothing is overwritten.
    """
    if not NAME.fullmatch(name) or len(name) > LONGEST_NAME:
        raise InputError(
            f"{name!r} cannot name an engine: use up to {LONGEST_NAME} lower-case letters, digits and "
            "hyphens, starting with a letter, as in my-ocr"
        )
    words = re.split("[-_]", name)
    module = "_".join(["ocrbench", *words])
    engines = Registry.discover().classes(Engine)
    if name == CONTROL or name in engines or importlib.util.find_spec(module):
        raise InputError(f"the name {name} is taken by ocrbench or one of its plugins")
    distribution = module.replace("_", "-")
    folder = Path(out or distribution).expanduser()
    files = {
        folder / "pyproject.toml": "pyproject.toml.template",
        folder / f"{module}.py": "engine.py.template",
        folder / f"test_{module}.py": "test.py.template",
    }
    if taken := [str(file) for file in files if file.exists()]:
        raise InputError(f"{', '.join(taken)} would be overwritten: choose another folder")
    fields = {
        "name": name,
        "module": module,
        "distribution": distribution,
        "cls": "".join(map(str.capitalize, words)) + "Engine",
    }
    templates = importlib.resources.files(__name__) / "templates"
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for file, template in files.items():
            file.write_text(Template((templates / template).read_text("utf-8")).substitute(fields), "utf-8")
    except OSError as error:
        raise InputError(f"{folder} cannot be written: {error.strerror}") from error
    return folder
