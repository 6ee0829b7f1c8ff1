from pathlib import Path
from typing import Annotated

import typer

from hcai_bench.cli.common import interruptible, progress_bar
from hcai_bench.cli.language import LlmKeyEnv, LlmMaxTokens, LlmModel, LlmTimeout, LlmUrl, language_model
from hcai_bench.language.client import MAX_TOKENS, checked_name, public_name
from hcai_envs import InputError
from hcai_envs.validation import whole_number


def advise(
    items: Annotated[str, typer.Argument(help="A table of items for the task advice, or a fetched set such as quiz.")],
    out: Annotated[Path, typer.Option(metavar="FILE.csv", help="Where to write the table with the model's advice.")],
    cache: Annotated[
        Path | None, typer.Option(metavar="FILE", help="The model's replies. Default: FILE.replies.jsonl beside --out.")
    ] = None,
    workers: Annotated[int, typer.Option(help="Requests to make at a time.")] = 1,
    llm_url: LlmUrl = None,
    llm_model: LlmModel = None,
    llm_key_env: LlmKeyEnv = None,
    llm_timeout: LlmTimeout = 120.0,
    llm_max_tokens: LlmMaxTokens = MAX_TOKENS,
) -> None:
    """Fill a table of items with a language model's answers. Without --llm-url, only cached replies are used."""
    from hcai_bench.advice.adviser.asking import advice_on
    from hcai_bench.advice.adviser.table import AdvisedTable
    from hcai_bench.language.cache import ReplyCache

    if llm_model is None:
        raise InputError("Name the model with --llm-model, and its server with --llm-url.")
    whole_number("--workers", workers, 1, 64)
    cache = _checked_files(Path(items), out, cache)
    table, replies = AdvisedTable(items), ReplyCache(cache, checked_name(llm_model), llm_max_tokens)
    model = None if llm_url is None else language_model(llm_url, llm_model, llm_key_env, llm_timeout, llm_max_tokens)
    for path in (out, cache):
        path.parent.mkdir(parents=True, exist_ok=True)
    with interruptible("The same command goes on from here."), progress_bar() as progress:
        advice = advice_on(table.questions, lambda chats, what: replies.replies(chats, model, workers, progress, what))
    if all(one.option is None for one in advice):
        raise InputError(
            f"No reply named an option, so no table was written. Read them in {cache}. "
            "If they are empty or cut off, raise --llm-max-tokens. If not, try a larger model."
        )
    table.write(out, advice, name := public_name(replies.name))
    print(f"Wrote {out}, with the advice of the language model {name}.")
    if table.replaced:
        print(f"The new table has it in place of these columns: {', '.join(table.replaced)}.")
    print(*table.summary(advice), sep="\n")
    print(f"The server gave {replies.asked:,} new replies. All are in {cache}.")


def _checked_files(items: Path, out: Path, cache: Path | None) -> Path:
    """Returns the cache's path."""
    if out.suffix.lower() != ".csv" or out.is_dir():
        raise InputError("--out must name a .csv file, such as advised.csv.")
    cache = cache or out.with_suffix(".replies.jsonl")
    if len({path.resolve() for path in (items, out, cache)}) < 3:
        raise InputError("The table, --out and --cache must be three different files. Choose another name.")
    if out.exists() and b",explanation,language_model" not in out.read_bytes().partition(b"\n")[0]:
        raise InputError(f"{out} exists, and this command did not write it. Choose another --out.")
    return cache
