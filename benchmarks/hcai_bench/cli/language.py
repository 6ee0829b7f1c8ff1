"""The options that name a language model. They are only ever typed, so no file can say where text or a key goes."""

from typing import TYPE_CHECKING, Annotated, Any

import typer

from hcai_envs.errors import InputError

if TYPE_CHECKING:
    from hcai_bench.language.client import LanguageModel
    from hcai_bench.live.passages import FeedbackModel

FEEDBACK_TIMEOUT = 20.0  # seconds


def _option(metavar: str, words: str) -> Any:
    return typer.Option(metavar=metavar, help=words, rich_help_panel="For a language model")


LlmUrl = Annotated[str | None, _option("URL", "An OpenAI-compatible address, such as http://127.0.0.1:8080/v1.")]
LlmModel = Annotated[str | None, _option("NAME", "The model's name on that server.")]
LlmKeyEnv = Annotated[str | None, _option("VARIABLE", "The environment variable with its key. Default: send no key.")]
LlmTimeout = Annotated[float, _option("SECONDS", "How long a reply may take.")]
LlmMaxTokens = Annotated[int, _option("N", "The longest reply. A model that reasons first needs more.")]


def language_model(
    url: str | None, name: str | None, key_variable: str | None, timeout: float, max_tokens: int
) -> "LanguageModel | None":
    if url is None and name is None and key_variable is None:
        return None
    if url is None or name is None:
        raise InputError("Give both --llm-url and --llm-model. There is no default address or model.")
    from hcai_bench.language.client import LanguageModel

    return LanguageModel(url, name, timeout, key_variable, max_tokens)


def feedback_model(
    url: str | None, name: str | None, key_variable: str | None, timeout: float, max_tokens: int
) -> "FeedbackModel | None":
    from hcai_bench.live.passages import FeedbackModel

    model = language_model(url, name, key_variable, timeout, max_tokens)
    return FeedbackModel(model) if model else None
