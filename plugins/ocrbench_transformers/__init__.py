"""Vision-language models run on this machine by Hugging Face Transformers."""

from pathlib import Path

import ocrbench
import ocrbench_chat
from ocrbench_chat.client import Message
from ocrbench_chat.replies import reading_of
from ocrbench_chat.transcription import TranscriptionOptions, conversation
from ocrbench_transformers.generator import Generator, GeneratorOptions


class Transformers(ocrbench.Engine):
    """A vision-language model from the Hugging Face Hub or a folder, run on this machine."""

    name = "transformers"
    uses_gpu = True
    libraries = ("transformers", "torch")
    takes_example = True

    class Options(TranscriptionOptions, GeneratorOptions):
        pass

    options: Options

    def fingerprint(self) -> dict[str, str]:
        # The prompt and the handling of replies are another package's code, which the host does not watch.
        sources = sorted(Path(ocrbench_chat.__file__).parent.glob("*.py"))
        return {
            **super().fingerprint(),
            "weights": ocrbench.model_version(self.options.model, self.options.revision),
            "transcription": ocrbench.digest(*map(Path.read_bytes, sources)),
        }

    def workers(self, cores: int) -> int:
        return 1

    def load(self, threads: int) -> None:
        self._generator = Generator(self.options, threads)
        if not self._generator.sees_images:
            raise ocrbench.InputError(f"{self.options.model} takes no images: name a vision-language model")

    def warm_up(self, page: ocrbench.Page) -> None:
        """A page takes so long that first-call costs do not show."""

    def read(self, page: ocrbench.Page, example: ocrbench.Example | None = None) -> ocrbench.Reading:
        reply = self._generator.complete(conversation(self.options, page, example, _image_part))
        return reading_of(reply, self.options.markup)


def _image_part(page: ocrbench.Page) -> Message:
    return {"type": "image", "image": page.image.convert("RGB")}


@ocrbench.hookimpl
def ocrbench_engines() -> list[type[ocrbench.Engine]]:
    return [Transformers]
