"""A client for any OpenAI-compatible endpoint. It talks to the address it was given and to no other."""

import ipaddress
import json
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Annotated, Any
from urllib.parse import urlsplit

import pydantic

import ocrbench

Message = Mapping[str, Any]
# JSON text on the command line, and a table in ocrbench.toml.
JsonObject = Annotated[
    dict[str, Any],
    pydantic.BeforeValidator(lambda given: json.loads(given) if isinstance(given, str) else given),
]

ADDRESS = re.compile(r"(?:[\w.-]+|\[[0-9A-Fa-f:.]+\])(?::\d{1,5})?")
LONGEST_ERROR = 600
SHORTEST_REAL_KEY = 12


@dataclass(frozen=True)
class Reply:
    """What a model said. `cut_off` means that it ran out of tokens."""

    content: str
    cut_off: bool = False
    usage: ocrbench.Usage | None = None


class ChatError(ocrbench.OcrbenchError):
    """The endpoint gave no usable reply. The message holds the server's own words and never the key."""


class ChatOptions(ocrbench.Options):
    """How to reach a model. Prices are per million tokens."""

    base_url: str
    model: str = pydantic.Field(min_length=1)
    api_key_env: str | None = None
    max_tokens: pydantic.PositiveInt = 4096
    temperature: pydantic.NonNegativeFloat = 0
    extra: JsonObject = pydantic.Field(default_factory=dict)
    timeout: pydantic.PositiveFloat = 240
    retries: int = pydantic.Field(3, ge=0, le=10)
    concurrency: int = pydantic.Field(4, ge=1, le=64)
    input_price: pydantic.NonNegativeFloat | None = None
    output_price: pydantic.NonNegativeFloat | None = None

    @pydantic.field_validator("base_url")
    @classmethod
    def _plain_address(cls, url: str) -> str:
        if any(mark in url for mark in "@?#"):
            raise ValueError("it is saved with the results, so give no login or query: use api_key_env")
        parts = urlsplit(url)
        if parts.scheme not in ("http", "https") or not ADDRESS.fullmatch(parts.netloc):
            raise ValueError("give an address such as http://localhost:8000/v1")
        return url.rstrip("/").removesuffix("/chat/completions")

    @pydantic.field_validator("api_key_env")
    @classmethod
    def _variable_is_set(cls, name: str | None) -> str | None:
        # Refused here, before anything is saved, and not quoted: it may be the key itself.
        if name is not None and not os.environ.get(name, "").strip():
            raise ValueError("give the name of an environment variable that is set and holds the key")
        return name

    @pydantic.field_validator("extra")
    @classmethod
    def _only_settings(cls, extra: dict[str, Any]) -> dict[str, Any]:
        if fixed := {"model", "messages", "stream"}.intersection(extra):
            raise ValueError(f"it cannot set {min(fixed)}")
        return extra

    @pydantic.model_validator(mode="after")
    def _both_prices(self) -> "ChatOptions":
        if (self.input_price is None) != (self.output_price is None):
            raise ValueError("give both input_price and output_price, or neither")
        return self


# Prices are among them so that correcting one does not buy every page again.
NEUTRAL_OPTIONS = ("api_key_env", "timeout", "retries", "concurrency", "input_price", "output_price")


class ChatClient:
    """Sends one conversation at a time. The openai client retries, and honours Retry-After."""

    def __init__(self, options: ChatOptions) -> None:
        import openai

        self._options = options
        self._key = os.environ[options.api_key_env].strip() if options.api_key_env else None
        if self._key and not (self._key.isascii() and self._key.isprintable()):
            raise ocrbench.InputError(f"{options.api_key_env} holds characters that no key has")
        direct = _is_this_machine(urlsplit(options.base_url).hostname or "")
        with _without_openai_variables():
            self._client = openai.OpenAI(
                base_url=options.base_url,
                api_key=self._key or "unused",
                timeout=options.timeout,
                max_retries=options.retries,
                # A proxy would carry a local page off this machine, and a redirect could carry it anywhere.
                http_client=openai.DefaultHttpxClient(follow_redirects=False, trust_env=not direct),
            )

    def complete(
        self, messages: Sequence[Message], response_format: Mapping[str, Any] | None = None
    ) -> Reply:
        """The model's next turn. Raises ChatError."""
        import openai

        options = self._options
        fields = {
            "max_tokens": options.max_tokens,
            "temperature": options.temperature,
            "response_format": response_format,
            **options.extra,
        }
        conversation: Any = messages
        try:
            response = self._client.chat.completions.with_raw_response.create(
                model=options.model,
                messages=conversation,
                extra_body={name: value for name, value in fields.items() if value is not None},
                extra_headers=None if self._key else {"Authorization": openai.Omit()},
            )
        except openai.APIStatusError as error:
            raise self._error(f"answered {error.status_code}: {error.response.text}") from None
        except openai.APITimeoutError:
            raise self._error(f"did not answer within {options.timeout:g} s, the timeout option") from None
        except openai.APIConnectionError as error:
            raise self._error(f"cannot be reached: {error.__cause__ or error}") from None
        try:
            return self._reply(_Completion.model_validate_json(response.text))
        except pydantic.ValidationError:
            raise self._error(f"sent something other than a chat completion: {response.text}") from None

    def _reply(self, completion: "_Completion") -> Reply:
        choice = completion.choices[0]
        if choice.message.refusal or choice.finish_reason in ("content_filter", "error"):
            raise self._error(f"declined: {choice.message.refusal or choice.finish_reason}")
        content = choice.message.content or ""
        if not isinstance(content, str):
            content = "".join(part.text for part in content if part.type == "text")
        usage = self._priced(completion.usage) if completion.usage else None
        # Some servers say "stop" when they hit the limit.
        limit = self._options.extra.get("max_tokens", self._options.max_tokens)
        cut_off = choice.finish_reason == "length" or (usage is not None and usage.output_tokens == limit)
        # Local servers take a placeholder such as "none" or "1", which may well be on the page.
        is_secret = len(self._key or "") >= SHORTEST_REAL_KEY
        return Reply(self._scrubbed(content) if is_secret else content, cut_off, usage)

    def _priced(self, tokens: "_Tokens") -> ocrbench.Usage:
        sent, received = tokens.prompt_tokens or 0, tokens.completion_tokens or 0
        prices = self._options.input_price, self._options.output_price
        cost = (
            None
            if prices[0] is None or prices[1] is None
            else (sent * prices[0] + received * prices[1]) / 1e6
        )
        return ocrbench.Usage(sent, received, cost)

    def _error(self, what: str) -> ChatError:
        return ChatError(f"{self._options.base_url} {' '.join(self._scrubbed(what).split())[:LONGEST_ERROR]}")

    def _scrubbed(self, text: str) -> str:
        if not self._key:
            return text
        # A JSON body may escape the key's slashes.
        return text.replace(self._key, "[key]").replace(self._key.replace("/", "\\/"), "[key]")


class _Part(pydantic.BaseModel):
    type: str
    text: str = ""


class _Message(pydantic.BaseModel):
    content: str | list[_Part] | None = None
    refusal: str | None = None


class _Choice(pydantic.BaseModel):
    message: _Message
    finish_reason: str | None = None


class _Tokens(pydantic.BaseModel):
    prompt_tokens: int | None = None
    completion_tokens: int | None = None


class _Completion(pydantic.BaseModel):
    """The openai client checks nothing, and gateways answer 200 with an error or a login page."""

    choices: list[_Choice] = pydantic.Field(min_length=1)
    usage: _Tokens | None = None


def _is_this_machine(host: str) -> bool:
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return f".{host.rstrip('.')}".endswith(".localhost")
    return address.is_loopback or address.is_unspecified


@contextmanager
def _without_openai_variables() -> Iterator[None]:
    """The openai client takes keys, accounts and headers from these, whatever address it is given."""
    hidden = {name: os.environ.pop(name) for name in list(os.environ) if name.startswith("OPENAI_")}
    try:
        yield
    finally:
        os.environ.update(hidden)
