"""Vision-language models behind an OpenAI-compatible endpoint: vLLM, Ollama, llama.cpp or a hosted one."""

import base64

import ocrbench
from ocrbench_chat.client import NEUTRAL_OPTIONS, ChatClient, ChatOptions, Message
from ocrbench_chat.replies import reading_of
from ocrbench_chat.transcription import TranscriptionOptions, conversation


class Chat(ocrbench.Engine):
    """A vision model at the OpenAI-compatible endpoint that you name. Pages are sent there."""

    name = "chat"
    libraries = ("openai",)
    takes_example = True
    neutral_options = NEUTRAL_OPTIONS

    class Options(TranscriptionOptions, ChatOptions):
        pass

    options: Options

    def fingerprint(self) -> dict[str, str]:
        # Not the client's version: upgrading it changes no reply, and must not buy every page again.
        return {"base_url": self.options.base_url, "model": self.options.model}

    def workers(self, cores: int) -> int:
        return self.options.concurrency

    def load(self, threads: int) -> None:
        self._client = ChatClient(self.options)

    def warm_up(self, page: ocrbench.Page) -> None:
        """A call may cost money."""

    def read(self, page: ocrbench.Page, example: ocrbench.Example | None = None) -> ocrbench.Reading:
        reply = self._client.complete(conversation(self.options, page, example, _image_part))
        return reading_of(reply, self.options.markup)


def _image_part(page: ocrbench.Page) -> Message:
    url = f"data:{page.media_type};base64,{base64.b64encode(page.encoded).decode()}"
    return {"type": "image_url", "image_url": {"url": url}}


@ocrbench.hookimpl
def ocrbench_engines() -> list[type[ocrbench.Engine]]:
    return [Chat]
