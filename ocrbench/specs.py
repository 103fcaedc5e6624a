"""`name:key=value,...` strings, and the names that `ocrbench.toml` gives them."""

import re
import tomllib
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from ocrbench.errors import InputError

CONFIG_FILE = "ocrbench.toml"

Settings = dict[str, Any]

# Only a comma before `key=` separates, so a value may hold commas.
_NEXT_OPTION = re.compile(r",\s*(?=[A-Za-z_][\w.-]*=)")


def one_or_many(given: object) -> list[Any]:
    """A Python caller may pass one name where a list is due. Repeats are dropped."""
    if isinstance(given, Iterable) and not isinstance(given, str):
        return list(dict.fromkeys(given))
    return [given]


def parse_spec(spec: str) -> tuple[str, Settings]:
    name, _, options = spec.partition(":")
    return name.strip(), parse_options(name, options)


def format_spec(name: str, options: Settings) -> str:
    return f"{name}:{','.join(f'{key}={value}' for key, value in options.items())}" if options else name


def parse_options(owner: str, text: str) -> Settings:
    options: Settings = {}
    for item in _NEXT_OPTION.split(text) if text else ():
        key, equals, value = item.partition("=")
        if not equals:
            raise InputError(f"{owner}: write options as key=value,key=value")
        if key.strip() in options:
            raise InputError(f"{owner}: option {key!r} is given twice")
        options[key.strip()] = value
    return options


def named_engines(folder: Path) -> dict[str, Settings]:
    """The `[engines.NAME]` tables of the folder's `ocrbench.toml`."""
    file = folder / CONFIG_FILE
    if not file.is_file():
        return {}
    from ocrbench.formats.texts import read_plain_text

    try:
        config = tomllib.loads(read_plain_text(file))
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{file}: {error}") from error
    engines = config.pop("engines", {})
    if config or not isinstance(engines, dict):
        raise InputError(
            f"{file}: unknown setting {min(config, default='engines')!r}; use [engines.NAME] tables"
        )
    for name, table in engines.items():
        if not isinstance(table, dict) or not isinstance(table.get("engine"), str):
            raise InputError(f'{file}: [engines.{name}] needs a line such as engine = "tesseract"')
    return engines
