"""Any program that takes an image and prints its text."""

import itertools
import os
import shlex
import shutil
import subprocess
import tempfile
from pathlib import Path
from typing import IO, Literal

import pydantic

import ocrbench

IMAGE = "{image}"
SHELL_OPERATORS = frozenset({"|", "||", "&", "&&", ";", "<", ">", ">>", "2>", "2>&1", "2>/dev/null"})
MAX_OUTPUT_BYTES = 10_000_000
LONGEST_ERROR = 600
# A folder of weights is small; a larger one is a home or a mount, and hashing it would never end.
MOST_WATCHED_FILES = 200


class Command(ocrbench.Engine):
    """A program or container that takes an image and prints its text. No shell is involved."""

    name = "command"

    class Options(ocrbench.Options):
        run: tuple[str, ...] = pydantic.Field(min_length=1)
        stdin: bool = False
        markup: Literal["none", "markdown", "html"] = "none"
        watch: Path | None = None

        @pydantic.field_validator("run", mode="before")
        @classmethod
        def _split(cls, run: object) -> object:
            if not isinstance(run, str):
                return run
            words = shlex.split(run)
            if operators := SHELL_OPERATORS.intersection(words).intersection(run.split()):
                raise ValueError(
                    f"no shell reads it, so {min(operators)} cannot work: put the steps in a script"
                )
            return words

    options: Options

    def fingerprint(self) -> dict[str, str]:
        """The program, and the scripts, settings and weights that its arguments name."""
        named = (Path(argument.rpartition("=")[2]) for argument in self._command()[1:])
        paths = [Path(self._command()[0]), *filter(_is_watchable, named)]
        if self.options.watch:
            paths.append(self.options.watch.expanduser())
        return {"program": ocrbench.digest([ocrbench.digest_files(path) for path in paths])}

    def warm_up(self, page: ocrbench.Page) -> None:
        """Each page starts the program anew, and a call may cost money."""

    def read(self, page: ocrbench.Page, example: ocrbench.Example | None = None) -> ocrbench.Reading:
        program, *arguments = self._command()
        if not self.options.stdin and not any(IMAGE in argument for argument in arguments):
            arguments.append(IMAGE)
        command = [program, *(argument.replace(IMAGE, page.path) for argument in arguments)]
        with Path(page.path if self.options.stdin else os.devnull).open("rb") as image:
            output = ocrbench.decode_text(_output_of(command, image))
        if "\0" in output:
            raise ocrbench.OcrbenchError(f"{Path(program).name} printed something other than text")
        if self.options.markup == "none":
            return ocrbench.Reading(output)
        convert = ocrbench.html_to_text if self.options.markup == "html" else ocrbench.markdown_to_text
        return ocrbench.Reading(convert(output), raw=output)

    def _command(self) -> list[str]:
        name, *arguments = (os.path.expanduser(word) for word in self.options.run)  # noqa: PTH111
        program = shutil.which(name)
        if program is None:
            raise ocrbench.InputError(f"command: {name} is not on PATH, or is not an executable file")
        return [program, *arguments]


def _is_watchable(path: Path) -> bool:
    if not os.access(path, os.R_OK):
        return False
    if not path.is_dir():
        return path.is_file()
    # The run folder is usually under the working one, and changes with every page.
    return (
        not Path.cwd().is_relative_to(path.resolve())
        and next(itertools.islice(path.rglob("*"), MOST_WATCHED_FILES, None), None) is None
    )


def _output_of(command: list[str], image: IO[bytes]) -> bytes:
    name = Path(command[0]).name
    with tempfile.TemporaryFile() as errors:
        with subprocess.Popen(command, stdin=image, stdout=subprocess.PIPE, stderr=errors) as process:
            assert process.stdout is not None
            output = process.stdout.read(MAX_OUTPUT_BYTES + 1)
            if len(output) > MAX_OUTPUT_BYTES:
                process.kill()
                raise ocrbench.OcrbenchError(f"{name} printed more than {MAX_OUTPUT_BYTES // 10**6} MB")
        if process.returncode:
            errors.seek(max(0, errors.seek(0, os.SEEK_END) - LONGEST_ERROR))
            said = " ".join(ocrbench.decode_text(errors.read() or output[-LONGEST_ERROR:]).split())
            raise ocrbench.OcrbenchError(
                f"{name} exited with status {process.returncode}: {said or 'no message'}"
            )
    return output


@ocrbench.hookimpl
def ocrbench_engines() -> list[type[ocrbench.Engine]]:
    return [Command]
