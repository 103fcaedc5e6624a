"""Finds plugins and makes components from their names."""

import difflib
import importlib.metadata
import inspect
import logging
import os
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any, Self, TypeVar, cast

import pluggy

from ocrbench import hookspecs
from ocrbench.components import Component, DatasetSource, Engine, Filter
from ocrbench.errors import InputError, PluginError
from ocrbench.extractors import Extractor, Task
from ocrbench.plugin_files import import_file, module_name
from ocrbench.specs import Settings, parse_spec

log = logging.getLogger("ocrbench")

KINDS: dict[Any, str] = {
    Engine: "engine",
    Filter: "filter",
    DatasetSource: "dataset",
    Extractor: "extractor",
}
C = TypeVar("C", bound=Component)


@dataclass(frozen=True)
class PluginStatus:
    """A line of `ocrbench plugins`. `kind` is "plugin" for one that could not be loaded at all."""

    kind: str
    name: str
    summary: str
    problem: str | None = None
    fix: str | None = None


@dataclass
class Registry:
    plugin_files: tuple[Path, ...] = ()
    broken: list[PluginStatus] = field(default_factory=list)
    _classes: dict[tuple[str, str], type[Component]] = field(default_factory=dict)
    _origins: dict[tuple[str, str], str] = field(default_factory=dict)

    @classmethod
    def discover(cls, plugin_files: Iterable[str | os.PathLike[str]] = ()) -> Self:
        """Load every installed plugin, and `plugin_files`."""
        registry = cls()
        # Not pluggy's loader: it stops at the first broken plugin and skips duplicate names.
        for entry in importlib.metadata.entry_points(group="ocrbench"):
            package = entry.dist.name if entry.dist else entry.name
            registry._add(entry.value, entry.load, f"repair or uninstall the package {package}")
        for file in dict.fromkeys(Path(file).resolve() for file in plugin_files):
            if not file.is_file():
                raise InputError(f"no such plugin file: {file}")
            if registry._add(str(file), partial(import_file, file, module_name(file)), f"correct {file}"):
                registry.plugin_files += (file,)
        return registry

    def _add(self, origin: str, load: Callable[[], object], fix: str) -> bool:
        """Whether the plugin could be loaded."""
        try:
            offered = _offered(origin, load())
        except PluginError:
            raise
        except (Exception, SystemExit) as error:
            problem = f"{type(error).__name__}: {error}"
            self.broken.append(PluginStatus("plugin", origin, "", problem, fix))
            log.warning("plugin %s is broken and was left out (%s)", origin, problem)
            return False
        for kind, component in offered:
            key = kind, component.name
            if key in self._classes:
                raise PluginError(
                    f"two {kind}s are named {key[1]!r}: in {self._origins[key]} and in {origin}"
                )
            self._classes[key], self._origins[key] = component, origin
        return True

    def classes(self, base: Callable[..., C]) -> dict[str, type[C]]:
        """The registered classes of a kind, by name."""
        found = {name: found for (kind, name), found in sorted(self._classes.items()) if kind == KINDS[base]}
        return cast(dict[str, type[C]], found)

    def create(self, base: Callable[..., C], name: str, options: Settings) -> C:
        classes = self.classes(base)
        if name not in classes:
            close = "".join(
                f" Did you mean {match}?" for match in difflib.get_close_matches(name, classes, 1)
            )
            raise InputError(f"no {KINDS[base]} is named {name!r}.{close} Installed: {', '.join(classes)}")
        component = classes[name](**options)
        require_ready(classes[name])
        return component

    def filter(self, spec: str) -> Filter:
        return self.create(Filter, *parse_spec(spec))

    def extractor(self, spec: str, task: Task | None = None) -> Extractor:
        made = self.create(Extractor, *parse_spec(spec))
        if task and made.task != task:
            raise InputError(f"{made.name} finds {made.task}, not {task}")
        return made

    def statuses(self) -> list[PluginStatus]:
        listed = [
            _status(kind, found) for base, kind in KINDS.items() for found in self.classes(base).values()
        ]
        return listed + self.broken


def require_ready(component: type[Component]) -> None:
    status = _status("", component)
    if status.problem:
        raise PluginError(f"{status.name} is not ready: {status.problem}. To fix it: {status.fix}")


def _status(kind: str, component: type[Component]) -> PluginStatus:
    status = partial(PluginStatus, kind, component.name, (component.__doc__ or "").strip().partition("\n")[0])
    try:
        problem = component.problem()
    except Exception as error:
        return status(f"{type(error).__name__}: {error}", f"correct {component.__qualname__}.problem")
    return status(problem.reason, problem.fix) if problem else status()


def _offered(origin: str, plugin: object) -> list[tuple[str, type[Component]]]:
    # A manager for each plugin, so that one hook that raises does not silence the others.
    manager = pluggy.PluginManager("ocrbench")
    manager.add_hookspecs(hookspecs)
    hooks = [f"ocrbench_{kind}s" for kind in KINDS.values()]
    try:
        manager.register(plugin, origin)
        manager.check_pending()
    except pluggy.PluginValidationError as error:
        reason = str(error).partition(" in plugin ")[0]
        raise PluginError(f"{origin}: {reason}. The hooks are {', '.join(hooks)}") from error
    for name, _ in inspect.getmembers(plugin, inspect.isfunction):
        if name.startswith("ocrbench_") and manager.parse_hookimpl_opts(plugin, name) is None:
            raise PluginError(f"{origin}: {name} lacks @ocrbench.hookimpl")
    offered: list[tuple[str, Any]] = []
    for (base, kind), hook in zip(KINDS.items(), hooks, strict=True):
        for component in (found for result in getattr(manager.hook, hook)() for found in result):
            if not (
                inspect.isclass(component) and issubclass(component, base) and hasattr(component, "name")
            ):
                raise TypeError(f"{hook} must return subclasses of ocrbench.{base.__name__} that have a name")
            if missing := getattr(component, "__abstractmethods__", ()):
                raise TypeError(f"{component.__name__} must define {', '.join(sorted(missing))}")
            offered.append((kind, component))
    return offered
