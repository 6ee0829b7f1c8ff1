import asyncio
import signal
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from hcai_bench.cli.common import AllowCode, ParticipantsOut, SessionStudy, participants_folder
from hcai_bench.cli.language import (
    FEEDBACK_TIMEOUT,
    LlmKeyEnv,
    LlmMaxTokens,
    LlmModel,
    LlmTimeout,
    LlmUrl,
    feedback_model,
)
from hcai_bench.language.client import MAX_TOKENS
from hcai_envs import InputError
from hcai_envs.validation import whole_number

if TYPE_CHECKING:
    from hcai_bench.live.passages import FeedbackModel
    from hcai_bench.study.planning.plan import Plan
    from hcai_bench.web.address import Address


def serve(
    study: SessionStudy,
    out: ParticipantsOut = None,
    port: Annotated[int, typer.Option(help="The port to listen on. 0 picks a free one.")] = 8000,
    public_url: Annotated[
        str | None, typer.Option(metavar="URL", help="The HTTPS address of your proxy, at which people find it.")
    ] = None,
    host: Annotated[str, typer.Option(help="Where to listen, if the proxy is on another computer.")] = "127.0.0.1",
    allow_code: AllowCode = False,
    llm_url: LlmUrl = None,
    llm_model: LlmModel = None,
    llm_key_env: LlmKeyEnv = None,
    llm_timeout: LlmTimeout = FEEDBACK_TIMEOUT,
    llm_max_tokens: LlmMaxTokens = MAX_TOKENS,
) -> None:
    """Run a study for participants in their browsers, until you press Ctrl-C."""
    require_server()
    from hcai_bench.study.planning.from_file import plan_study
    from hcai_bench.web.address import Address

    address = Address(whole_number("--port", port, 0, 65_535), host, public_url)
    model = feedback_model(llm_url, llm_model, llm_key_env, llm_timeout, llm_max_tokens)
    plan = plan_study(study, live=True, allow_code=allow_code)
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a shell starts a background job with it ignored
    signal.signal(signal.SIGTERM, lambda *_: signal.raise_signal(signal.SIGINT))
    with suppress(KeyboardInterrupt):
        asyncio.run(_serve(plan, participants_folder(study, out), address, model))
    print("Stopped. The same command goes on, and participants' pages reconnect by themselves.")


def require_server() -> None:
    if find_spec("aiohttp") is None:
        raise InputError('Playing in a browser needs the extra `serve`. In the repository, run pip install ".[serve]".')


async def _serve(plan: "Plan", folder: Path, address: "Address", model: "FeedbackModel | None") -> None:
    from hcai_bench.web.serving import serving, tune_process

    recruitment = plan.study.recruitment
    print("Getting the games ready. The first time, this can take a minute.", flush=True)
    async with serving(plan, folder, address, model) as running:
        tune_process()
        print(f"Participants: {running.url}{recruitment.query}")
        if recruitment.needs_id:
            print(f"To try it yourself: {running.url}?{recruitment.parameter}=trial-1")
        print(f"Experimenter: {running.url}admin#{running.token}")
        print(f"The study takes {running.host.intake.cap:,} people. Their records go in {folder}.")
        if not address.public_url:
            print("Only this computer can reach it. For remote participants, add a proxy and --public-url.")
        print("Press Ctrl-C to stop.", flush=True)
        await asyncio.Event().wait()
