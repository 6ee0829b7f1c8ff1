import base64
import io
from collections import Counter
from importlib.metadata import version

from jinja2 import Environment, PackageLoader, StrictUndefined
from matplotlib.image import imsave

from hcai_bench.plan import Setting
from hcai_bench.report import plots
from hcai_bench.results import StudyResult
from hcai_bench.rho import estimate

_LIBRARIES = ("hcai-envs", "numpy", "numba", "scipy")


def render_report(result: StudyResult) -> str:
    templates = Environment(
        loader=PackageLoader(__package__, "."), autoescape=True, undefined=StrictUndefined, trim_blocks=True
    )
    sections = [
        {
            "setting": setting,
            "comparisons": result.of(setting),
            "measures": result.measures(setting),
            "picture": _picture(setting),
            "plot": _svg(plots.arm_scores(setting.arms, result.scores[result.scores.setting == setting.name])),
        }
        for setting in result.plan.settings
    ]
    return templates.get_template("report.html").render(
        study=result.plan.study,
        caveats=result.plan.caveats,
        headline=headline(result),
        comparisons=result.comparisons,
        any_simulated=(result.scores.human_seat == "simulated").any(),
        forest=_svg(plots.forest(result.comparisons)),
        sections=sections,
        estimate=estimate,
        study_text=result.plan.text,
        versions=", ".join(f"{name} {version(name)}" for name in _LIBRARIES),
    )


def headline(result: StudyResult) -> str:
    verdicts = Counter(comparison.result.verdict for comparison in result.comparisons)
    total, wins = verdicts.total(), verdicts.pop("complementarity", 0)
    if total == 1:
        return result.comparisons[0].result.explanation
    rest = ", ".join(f"{verdict} in {count}" for verdict, count in verdicts.most_common())
    return (
        f"A person and an AI together are shown to beat the better of the two alone in {wins or 'none'} "
        f"of {total} comparisons." + (f" The verdict is {rest}." if rest else "")
    )


def _picture(setting: Setting) -> str:
    batch = setting.task.create(setting.options, 1, seed=0)
    batch.restart()
    content = io.BytesIO()
    imsave(content, batch.picture(), format="png")
    return _data_url("image/png", content.getvalue())


def _svg(content: bytes) -> str:
    return _data_url("image/svg+xml", content)


def _data_url(kind: str, content: bytes) -> str:
    return f"data:{kind};base64,{base64.b64encode(content).decode()}"
