"""Errors whose message is meant for the user, and is shown without a traceback."""

from collections.abc import Sequence

MOST_LISTED = 50


class OcrbenchError(Exception):
    """Base of every error that ocrbench raises on purpose."""


class InputError(OcrbenchError):
    """Bad usage or bad input. The command exits with status 2."""

    @classmethod
    def listing(cls, heading: str, problems: Sequence[str]) -> "InputError":
        """One error for many problems, so that the user can mend them in one go."""
        lines = [f"  - {problem}" for problem in problems[:MOST_LISTED]]
        if len(problems) > MOST_LISTED:
            lines.append(f"  ... and {len(problems) - MOST_LISTED} more")
        return cls("\n".join([f"{heading}:", *lines]))


class PluginError(InputError):
    """A plugin breaks the host's rules, or is not ready to run."""


class PageError(OcrbenchError):
    """A scan cannot be decoded. That document fails and the run goes on."""
