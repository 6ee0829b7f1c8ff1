from pathlib import Path
from typing import Annotated

import typer

from hcai_bench.cli.common import AsJson, Decimal, Sheets, print_json
from hcai_envs import InputError
from hcai_envs.errors import printable
from hcai_envs.files import write_atomically


def tree(
    file: Annotated[Path, typer.Argument(help="A table with a row for each case.")],
    criterion: Annotated[str, typer.Option(help="The column of the two classes.")] = "criterion",
    columns: Annotated[str | None, typer.Option(help="The cues, such as age,sex. By default, all.")] = None,
    questions: Annotated[int, typer.Option(help="The most questions that the tree may ask, up to 6.")] = 3,
    test: Annotated[Path | None, typer.Option(help="A table of other cases to test the tree on.")] = None,
    out: Annotated[Path | None, typer.Option(help="A .png or .svg file to draw the tree in.")] = None,
    as_json: AsJson = False,
    sheet: Sheets = None,
    decimal: Decimal = None,
) -> None:
    """Build a fast-and-frugal tree from a table of cases, and draw it."""
    from hcai_bench.cues.objects import read_objects
    from hcai_bench.cues.tree import FrugalTree

    if out and out.suffix.lower() not in (".png", ".svg"):
        raise InputError(f"A tree is drawn as .png or .svg; got {out.name}.")
    objects = read_objects(file, criterion, columns.split(",") if columns else (), sheet or (), decimal)
    built = FrugalTree.of(objects, questions)
    scores = {"fitted": built.test(objects)}
    if test:
        scores["tested"] = built.test(read_objects(test, criterion, decimal=decimal, like=objects))
    lines = [
        f"{name.capitalize()} on {one['cases']:,} cases: accuracy {one['accuracy']:.3f}, sensitivity "
        f"{one['sensitivity']:.2f}, specificity {one['specificity']:.2f}, {one['questions']:.1f} questions a case."
        for name, one in scores.items()
    ]
    if out:
        picture = built.picture(out.suffix.lower() == ".svg", "\n".join(lines))
        if out.exists() and out.read_bytes() != picture:
            raise InputError(f"{out} holds another picture. Remove it, or choose another file with --out.")
        write_atomically(out, picture)
    if as_json:
        print_json({"questions": [one._asdict() for one in built.questions()]} | scores)
        return
    print(*built.in_words(), "", *lines, sep="\n")
    if not test:
        print("A tree does better on its own cases than on new ones. Give --test to see by how much.")
    print(printable(f"Wrote {out}") if out else "Give --out tree.png to draw it.")
