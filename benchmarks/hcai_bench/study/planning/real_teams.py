"""The rho of real teams, to set beside a simulated one."""

from importlib.metadata import entry_points
from pathlib import Path

from hcai_bench.stats.rho import complementarity
from hcai_bench.study.file import RealResult
from hcai_envs import InputError


def real_result(given: RealResult, task: str, folder: Path) -> RealResult:
    """From the data's rows if they are at hand. Otherwise it is the study's summary, and has no `data`.

    A task's entry in `hcai.real_teams` takes the data and a condition, and gives a table for `complementarity` with
    whether higher is better, or None for a data set that has not been fetched.
    """
    if given.data is None:
        return given
    readers = entry_points(group="hcai.real_teams")
    if task not in readers.names:
        raise InputError(f"real.data cannot be read for {task}. Give real.rho instead.")
    source = folder / given.data if (folder / given.data).is_file() else given.data
    if (found := readers[task].load()(source, given.condition)) is None:
        if given.rho is None:
            raise InputError(f"{given.data} has not been fetched. Run: hcai data {given.data}")
        return given.model_copy(update={"data": None})
    result = complementarity(found[0], higher_is_better=found[1])
    if result.undefined:
        raise InputError(f"real.data: {result.undefined}")
    figures = {"rho": result.rho, "ci": result.ci, "people": result.arms["team"].units, "data": Path(given.data).name}
    return given.model_copy(update=figures)
