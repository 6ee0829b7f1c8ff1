import base64
import io
from collections.abc import Mapping
from importlib.metadata import version
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from PIL import Image

from hcai_bench.report import plots
from hcai_bench.report.ceiling_tables import ceiling_arms, ceiling_key, ceiling_tables
from hcai_bench.report.figures import figures_of
from hcai_bench.report.rating_plot import rating_plot
from hcai_bench.report.trade_offs import trade_offs
from hcai_bench.report.typical import typical_replay
from hcai_bench.stats.rho import estimate, p_value
from hcai_bench.study.planning.plan import Plan, Setting
from hcai_bench.study.results import SettingResult, StudyResult
from hcai_bench.study.roles import unequal_seats
from hcai_bench.study.without_rho import arms_without_rho
from hcai_envs.errors import printable

_LIBRARIES = ("hcai-envs", "numpy", "numba", "scipy")
MOST_REPLAYS = 12
MOST_RATING_PLOTS = 60


Section = dict[str, Any]  # what section.html shows of a setting


def render_report(result: StudyResult, ready: Mapping[str, Section]) -> tuple[str, dict[str, bytes]]:
    """The page, and its plots as SVG by name. `ready` has the sections that were made during play, by setting."""
    templates = Environment(
        loader=PackageLoader(__package__, "."), autoescape=True, undefined=StrictUndefined, trim_blocks=True
    )
    templates.filters["url"] = _data_url
    drawn = {"rho": plots.forest(result.main_comparisons)} if result.main_comparisons else {}
    curves = [(curve, plots.sweep(curve)) for curve in result.curves]
    drawn |= {f"sweep-{number}": plot for number, (_, plot) in enumerate(curves, 1)}
    sections = [ready.get(name) or section_of(one, result.plan) for name, one in result.settings.items()]
    for number, section in enumerate(sections, 1):
        drawn |= {f"{number}-{name}": plot for name, plot in section["plots"].items()}
    rating_plots = [rating_plot(rating) for rating in result.plan.ratings[:MOST_RATING_PLOTS]]
    drawn |= {f"rating-{number}": plot for number, plot in enumerate(rating_plots, 1)}
    figures = figures_of(result)
    drawn |= {f"figure-{number}": figure.svg for number, figure in enumerate(figures, 1) if figure.svg}
    page = templates.get_template("report.html").render(
        plan=result.plan,
        headline=result.headline(),
        comparisons=result.main_comparisons,
        built_in=result.built_in(),
        curves=curves,
        figures=figures,
        ceiling_key=ceiling_key(result.comparisons),
        ceiling_tables=ceiling_tables,
        ceiling_arms=ceiling_arms,
        leaderboard=result.leaderboard,
        any_simulated=any(arm.human_seat == "simulated" for setting in result.plan.settings for arm in setting.arms),
        forest=drawn.get("rho"),
        sections=sections,
        rating_plots=rating_plots,
        estimate=estimate,
        p_value=p_value,
        versions=", ".join(f"{name} {version(name)}" for name in _LIBRARIES),
    )
    return printable(page), drawn


def section_of(found: SettingResult, plan: Plan) -> Section:
    setting, summary, scores = found.setting, found.summary, found.scores.arms
    arms = setting.main_arms
    drawn = {"scores": plots.arm_scores(arms, scores)} if arms else {}
    if learners := [arm for arm in arms if summary.arms[arm.name].slope]:
        drawn["learning"] = plots.learning_curves(learners, scores)
    if setting.crossplay:
        drawn["crossplay"] = plots.crossplay(setting, summary.crossplay)
    has_tables = bool(setting.sweep and any(one.ceiling for one in found.comparisons))  # beside its curve
    objectives = {} if setting.sweep else trade_offs(found)
    drawn |= {f"trade-off-{number}": plot for number, plot in enumerate(objectives.values(), 1)}
    return {
        "trade_offs": objectives,
        "without_rho": (table := arms_without_rho(found.scores)) and table.compact(),
        "setting": setting,
        "arms": arms,
        "found": summary,
        "measures": list({name: None for arm in arms for name in summary.arms[arm.name].measures}),
        "comparisons": found.comparisons,
        "is_folded": bool(plan.study.figures) or has_tables,
        "plots": drawn,
        "picture": _picture(setting),
        "replay": typical_replay(found.scores) if _has_replay(setting, plan) else None,
    }


def _has_replay(setting: Setting, plan: Plan) -> bool:
    """A sweep's comparisons have none, unless the study has no others."""
    if not setting.task or not any(one is setting for one in plan.settings[:MOST_REPLAYS]):
        return False
    compared = [one for one in plan.settings if one.arms_with("team")]
    return not (setting.sweep and setting.arms_with("team")) or all(one.sweep for one in compared)


def _picture(setting: Setting) -> bytes | None:
    if not (setting.task and setting.options):
        return None
    if recorded := [arm.episodes[0] for arm in setting.arms if arm.episodes]:
        batch = recorded[0].start.batch()  # a record's copy of the study may lack the game's items
    else:
        unequal = (arm.options for arm in setting.arms_with("team") if arm.options and unequal_seats(arm.options))
        batch = setting.task.create(next(unequal, setting.options), 1, seed=0)
        batch.restart()
    content = io.BytesIO()
    Image.fromarray(batch.picture()).save(content, "PNG")
    return content.getvalue()


def _data_url(content: bytes, kind: str = "svg+xml") -> str:
    return f"data:image/{kind};base64,{base64.b64encode(content).decode()}"
