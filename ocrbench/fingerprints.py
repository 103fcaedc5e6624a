"""What identifies a component's behaviour, so that stored output is reused only while it still holds."""

import sys
from pathlib import Path
from typing import Any

from ocrbench.components import Component
from ocrbench.hashing import digest
from ocrbench.plugin_files import MODULE_PREFIX, with_local_imports


def source_digest(module_name: str) -> str:
    """A hash of a module's file or, for a package, of all its Python files."""
    module = sys.modules.get(module_name)
    folders = [Path(folder) for folder in getattr(module, "__path__", ())]
    files = [file for folder in folders for file in sorted(folder.rglob("*.py"))]
    if not files and (file := getattr(module, "__file__", None)):
        files = with_local_imports(Path(file)) if module_name.startswith(MODULE_PREFIX) else [Path(file)]
    return digest(*(file.read_bytes() for file in files if file.is_file()))


def describe(component: Component) -> dict[str, Any]:
    """Name, options, library versions and a hash of the plugin's code."""
    packages = {kind.__module__.partition(".")[0] for kind in type(component).__mro__}
    return {
        "name": component.name,
        "options": component.options.model_dump(mode="json", exclude=set(component.neutral_options)),
        "versions": component.fingerprint(),
        "code": digest(*map(source_digest, sorted(packages - {"ocrbench", "abc", "builtins", "typing"}))),
    }
