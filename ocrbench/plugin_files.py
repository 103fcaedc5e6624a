"""`--plugin` files, which may import the modules beside them as a script does."""

import ast
import sys
from pathlib import Path
from types import ModuleType

from ocrbench.hashing import digest

MODULE_PREFIX = "ocrbench_file_"


def module_name(file: Path) -> str:
    return MODULE_PREFIX + digest(str(file))[:12]


def import_file(file: Path, name: str) -> ModuleType:
    """Workers import it under the host's `name`, wherever their copy is, so that its classes unpickle."""
    module = sys.modules[name] = ModuleType(name)
    module.__file__ = str(file)
    if str(file.parent) not in sys.path:
        sys.path.append(str(file.parent))
    # From source: cached bytecode misses an edit made within the same second.
    exec(compile(file.read_bytes(), file, "exec", dont_inherit=True), module.__dict__)
    return module


def with_local_imports(file: Path) -> list[Path]:
    """The file, and the modules and packages beside it that it imports, however indirectly."""
    files = [file]
    for source in files:
        for name in sorted(_imported_names(source)):
            package = file.parent / name
            found = sorted(package.rglob("*.py")) if package.is_dir() else [package.with_suffix(".py")]
            files += [each for each in found if each.is_file() and each not in files]
    return files


def _imported_names(file: Path) -> set[str]:
    try:
        nodes = list(ast.walk(ast.parse(file.read_bytes())))
    except SyntaxError:
        return set()  # importing it will say so
    names = [alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names]
    names += [node.module for node in nodes if isinstance(node, ast.ImportFrom) and node.module]
    return {name.partition(".")[0] for name in names} - {"ocrbench"}
