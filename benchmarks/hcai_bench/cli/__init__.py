"""The `hcai` command. Each subcommand imports its heavy libraries only when it runs."""

import sys

import typer

from hcai_bench.cli.advise import advise
from hcai_bench.cli.bench import bench
from hcai_bench.cli.bonus import bonus
from hcai_bench.cli.br_prox import br_prox
from hcai_bench.cli.check import check
from hcai_bench.cli.data import data
from hcai_bench.cli.export import export
from hcai_bench.cli.fit import fit
from hcai_bench.cli.listing import list_names
from hcai_bench.cli.match import match
from hcai_bench.cli.play import play
from hcai_bench.cli.preferences import preferences
from hcai_bench.cli.rate import rate
from hcai_bench.cli.replay import replay
from hcai_bench.cli.score import score
from hcai_bench.cli.serve import serve
from hcai_bench.cli.session import session
from hcai_bench.cli.terminal import safe_terminal
from hcai_bench.cli.train import train
from hcai_bench.cli.tree import tree
from hcai_envs.errors import InputError, printable

app = typer.Typer(
    help="Do a person and an AI together beat the better of the two alone?",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
app.command()(bench)
app.command()(match)
app.command()(train)
app.command()(br_prox)
app.command()(fit)
app.command()(tree)
app.command()(play)
app.command()(session)
app.command()(serve)
app.command()(rate)
app.command()(preferences)
app.command()(replay)
app.command()(score)
app.command()(export)
app.command()(bonus)
app.command()(data)
app.command()(advise)
app.command()(check)
app.command("list")(list_names)


def main() -> None:
    try:
        with safe_terminal():
            app(prog_name="hcai")
    except InputError as error:
        sys.exit(printable(f"Error: {error}"))
    except OSError as error:
        sys.exit(printable(f"Error: {error.filename or 'a file'}: {error.strerror or error}."))
