"""The figures that a study of the cues task may name."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from hcai_agents.cues.fitted import Sample, shipped_fits
from hcai_agents.cues.models import MODELS
from hcai_agents.cues.strategies import STRATEGIES
from hcai_agents.models.fitter import fit_models
from hcai_bench.cues import plots
from hcai_bench.cues.choices import read_choices
from hcai_bench.cues.fit import find
from hcai_bench.data.sets import find_data_set
from hcai_bench.report.figures import Figure
from hcai_bench.study.exhibits import Exhibit
from hcai_bench.study.results import StudyResult
from hcai_envs import InputError, Team
from hcai_envs.cues import Cues, CuesOptions

COMPARED = ("take_the_best", "minimalist", "tally", "weighted_additive", "majority", "tree", "exemplar", "heuristic")
IN_WORDS = {"take_the_best": "take-the-best", "weighted_additive": "weighted additive", "heuristic": "naive Bayes"}
SIZES = (3, 5, 10, 20, 40, 80, 160)
MOST_WORLDS = 4


def accuracy_by_training(
    options: CuesOptions,
    sizes: Sequence[int] = SIZES,
    partners: Sequence[str] = COMPARED,
    splits: int = 1000,
    seed: int = 0,
) -> pd.DataFrame:
    """Each partner's share of right answers, with a row for each number of training objects.

    Every split has its own training objects, and 50 trials on other objects. All partners meet the same ones.

    Args:
        options: The world. Its cues are left open, and every object is recognised unless its table says otherwise.
        sizes: The numbers of training objects. Those that would leave a table too few to test on are skipped.
        partners: Their names.
        splits: How many times objects are drawn for each number.
        seed: The same seed gives the same splits.
    """
    world = {name: getattr(options, name) for name in ("kind", "alternatives", "validities", "objects")}
    most = len(options.objects.scores) - options.alternatives if options.objects else max(sizes)
    rows: dict[int, dict[str, float]] = {}
    for size in (size for size in sizes if size <= most):
        batch = Cues.create(CuesOptions.parse(world | {"training": size, "seats": 1, "horizon": 50}), splits, seed)
        rows[size] = {}
        for name in partners:
            batch.seeds.episode[:] = -1  # the same games again, with the training that is already done
            rows[size][name] = Team(batch, [name]).play_episode().mean()
    return pd.DataFrame.from_dict(rows, orient="index").rename_axis("training")


def accuracy(result: StudyResult) -> Figure:
    worlds: dict[str, CuesOptions] = {}
    for setting in result.plan.settings:
        for options in (arm.options for arm in setting.arms if isinstance(arm.options, CuesOptions)):
            worlds.setdefault(_world_name(options), options)
    if not worlds:
        raise InputError("The figure cues.accuracy needs a game of cues. Add one, or take it out of figures.")
    seed = result.plan.study.seed
    tables = {name: accuracy_by_training(options, seed=seed) for name, options in list(worlds.items())[:MOST_WORLDS]}
    tables = {name: table.rename(columns=IN_WORDS) for name, table in tables.items() if len(table)}
    exhibits = [
        Exhibit(f"accuracy_{number}", name, _rows(table.round(3).reset_index()))
        for number, (name, table) in enumerate(tables.items(), 1)
    ]
    caption = (
        "Each point is the mean of 1,000 draws of training objects, each tested on 50 trials of other objects, with "
        "every cue open. No people are in it. Naive Bayes is the partner heuristic. Majority, tree and exemplar are "
        "rules, not validated models of people."
    )
    svg = plots.accuracy_curves(tables) if tables else None
    return Figure("Accuracy against the amount of training data", svg, caption, exhibits)


def teams(result: StudyResult) -> Figure:
    cells = pd.DataFrame(
        {"game": one.setting.name, "team": one.team.name, "rho": one.result.rho, "mark": _mark(one.result.ci)}
        for one in result.comparisons
    )
    caption = (
        "rho of each team, against its own AI and person alone. A weak AI is easier to beat, so compare the teams' "
        "scores too. A + marks a 95% interval that lies above 1, and a \N{MINUS SIGN} one that lies below, with "
        "no correction for the number of teams. Simulated people's way of taking advice is borrowed from a card game, "
        "and nobody has checked it in this task."
    )
    if cells.empty:
        return Figure("Which AI complements which kind of person", None, "This study has no teams.")
    cells["label"] = [
        "" if pd.isna(rho) else f"{rho:.3f}{mark}" for rho, mark in zip(cells.rho, cells.mark, strict=True)
    ]
    rho, labels = (
        cells.pivot(index="game", columns="team", values=name).loc[cells.game.unique(), cells.team.unique()]
        for name in ("rho", "label")
    )
    return Figure("Which AI complements which kind of person", plots.rho_grid(rho, labels), caption)


def people(result: StudyResult) -> Figure:
    rows = []
    for name, stored in shipped_fits().samples.items():
        data_set = find_data_set(name)
        sample = sample_of(read_choices(data_set.path())) if data_set.is_fetched() else stored
        rows.append(
            {"data": name, "from": "stored summary" if sample is stored else "fetched rows"}
            | {"people": len(sample.strategies)}
            | {strategy: sample.strategies.count(strategy) for strategy in STRATEGIES}
            | {"predicted_by_own_strategy": f"{sample.predicted:.0%}"}
            | {"by_one_for_all": f"{sample.best_single_predicted:.0%}"}
        )
    caption = (
        "These people are real: Rieskamp and Otto (2006), Walsh and Gluck (2016), and Hilbig and Moshagen (2014). The "
        "stored summaries are of those that proxy was fitted to. Once hcai data has fetched a set, its row is of all."
    )
    title = "People by their likeliest strategy, and the share of held-out choices predicted"
    return Figure("The strategies of real people", None, caption, [Exhibit("people", title, rows)])


def sample_of(choices: pd.DataFrame) -> Sample:
    """Each person's strategy and error rate, and how well such a fit predicts."""
    content = find(fit_models(MODELS, choices, ["strategy"]), choices).content
    return Sample(
        strategies=tuple(row["strategy"] for row in content["strategies"]),
        errors=tuple(round(row["error"], 3) for row in content["strategies"]),
        predicted=round(content["predicted"], 4),
        best_single_strategy=content["best_single_strategy"],
        best_single_predicted=round(content["best_single_predicted"], 4),
    )


def _world_name(options: CuesOptions) -> str:
    if options.objects:
        source = f"{options.objects.name}: {options.objects.criterion}"
    else:
        source = "Validities " + " ".join(
            f"{validity:g}".removeprefix("0") for validity in options.game()["validities"]
        )
    return source + (" (classifying)" if options.classifies else f" ({options.alternatives} options)")


def _mark(interval: tuple[float, float] | None) -> str:
    return "" if interval is None else " +" if interval[0] > 1 else " \N{MINUS SIGN}" if interval[1] < 1 else ""


def _rows(table: pd.DataFrame) -> list[dict[str, Any]]:
    return table.to_dict("records")  # type: ignore[return-value]
