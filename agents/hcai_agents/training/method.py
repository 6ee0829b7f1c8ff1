"""The interface of a training method."""

import inspect
import json
import re
import shlex
from abc import abstractmethod
from contextlib import suppress
from typing import Annotated, Any, ClassVar, Self

from pydantic import BeforeValidator, Field

from hcai_agents.policy.network import About, Policy
from hcai_agents.training.job import Curve, Job
from hcai_agents.training.recipe import Recipe
from hcai_envs import InputError
from hcai_envs.crashes import located_crashes
from hcai_envs.errors import quote, unknown
from hcai_envs.progress import Progress
from hcai_envs.registry import method_entries
from hcai_envs.validation import Settings

MOST_STEPS = 10**12


def _as_list(value: Any) -> Any:
    if isinstance(value, str):
        return [part.strip() for part in value.split(",") if part.strip()]
    return [value] if isinstance(value, int | float) else value


CommaSeparated = BeforeValidator(_as_list)  # so that a command may give a list as 64,64
Greedy = Annotated[bool, Field(description="The partner takes its likeliest action, and does not draw one")]


class Method(Settings):
    """A way to train a partner, registered under the entry point group `hcai.methods`.

    A subclass declares its settings as fields, each with a default and a description, and writes `train`. Import torch
    inside `train`, so that `hcai list` works without it.
    """

    key_noun = "setting"
    takes_records: ClassVar[bool] = False
    takes_corrections: ClassVar[bool] = False  # whether its records may be of `hcai play --correct`
    takes_ratings: ClassVar[bool] = False
    beside_partners: ClassVar[bool] = False  # whether others fill the seats that the learner does not

    steps: int = Field(1_000_000, ge=1, le=MOST_STEPS, description="Steps to learn from, counting each of its seats")
    observation: str | None = Field(None, description="What the partner sees; null is the task's own observation")
    greedy: Greedy = False

    @abstractmethod
    def train(self, job: Job, progress: Progress) -> Curve:
        """Save a partner in `job.out`, and return its learning curve. Go on from any checkpoint that is there.

        Args:
            job: What to train. Its folder exists, and is new or holds this same training.
            progress: To be told how far the training has come.
        """

    def check(self, job: Job) -> None:
        """Raise `InputError` for a job that this method cannot do. Nothing has been written yet.

        Args:
            job: What is to be trained.
        """
        if job.records and not self.takes_records:
            raise InputError(f"{job.method} learns from no records. Leave --records out, or use --method clone.")
        if not self.takes_corrections and any(episode.is_corrected for episode in job.records):
            raise InputError(f"{job.method} cannot learn from corrected play. Leave it out, or use --method dagger.")
        if job.ratings is not None and not self.takes_ratings:
            raise InputError(f"{job.method} learns from no ratings. Leave --ratings out, or use --method rlhf.")
        batch = job.batch()
        vectors = [name for name, offered in batch.observations.items() if offered.low.ndim == 1]
        if (observation := self.observation or batch.observation) not in vectors:
            raise unknown("observation for a trained partner", observation, vectors)

    def sources(self, job: Job) -> list[Policy]:
        """The networks that settings name. A run is resumed only with the same ones.

        Args:
            job: What is to be trained.
        """
        return []

    @classmethod
    def task_defaults(cls, recipe: Recipe, general: bool = False) -> dict[str, Any]:
        """The defaults that a task changes.

        Args:
            recipe: The task's recipe.
            general: Whether the partner is to play any game of the task.
        """
        defaults: dict[str, Any] = {}
        for ancestor in reversed(cls.__mro__):
            declared = inspect.get_annotations(ancestor)
            defaults = {name: value for name, value in defaults.items() if name not in declared}
            defaults |= recipe.defaults.get(ancestor, {})
        for ancestor in reversed(cls.__mro__) if general else ():
            defaults |= recipe.general_defaults.get(ancestor, {})
        return defaults

    @classmethod
    def for_job(cls, job: Job) -> Self:
        """The method with each setting from the job, or else from the task's recipe, or else its own default.

        Args:
            job: What is to be trained.
        """
        return cls.parse(cls.task_defaults(job.recipe) | dict(job.settings), job.method)

    def about(self, job: Job, **more: Any) -> About:
        """What `partner.json` says of the partner.

        Args:
            job: What is being trained.
            **more: Other fields of `About`, such as `steps`.
        """
        batch = job.batch()
        observation = self.observation or batch.observation
        facts = {
            "method": job.method,
            "task": job.task,
            "rules_version": batch.rules_version,
            "options": job.options.model_dump(exclude_none=True),
            "observation": observation,
            "features": batch.observations[observation].names,
            "actions": job.recipe.actions or range(batch.action_counts.max()),
            "greedy": self.greedy,
            "seed": job.seed,
            "command": self._command(job),
        }
        return About.parse(facts | more)

    def _command(self, job: Job) -> str:
        """It names no path of the user's."""
        words = ["hcai train", job.task, "--method", job.method, *job.options.as_arguments(), f"--seed {job.seed}"]
        for name, value in self.model_dump(mode="json", include=set(job.settings)).items():
            words.append(
                f"--steps {value}" if name == "steps" else f"--setting {shlex.quote(f'{name}={as_text(value)}')}"
            )
        if job.records:
            words.append("--records RECORDS")
        if job.ratings is not None:
            words.append("--ratings RATINGS")
        return " ".join([*words, "--out", shlex.quote(job.out.name)])


def as_text(value: Any) -> str:
    """A setting's value as `--setting` takes it."""
    return value if isinstance(value, str) else json.dumps(value, separators=(",", ":"), default=str)


def find_method(name: str) -> type[Method]:
    """The class of a training method.

    Args:
        name: Its name in the entry point group `hcai.methods`.
    """
    entries = method_entries()
    if name not in entries:
        raise methods_described_by(name) or unknown("method", name, entries)
    with located_crashes(f"Importing the method {name!r}"):
        found = entries[name].load()
    if not (isinstance(found, type) and issubclass(found, Method)) or inspect.isabstract(found):
        raise InputError(f"The method {name!r} must be a subclass of {__name__}.Method that defines train.")
    return found


def methods_described_by(word: str) -> InputError | None:
    """The error for a word that names no method, but is in the summaries of some. They beat a name that is spelt alike.

    Args:
        word: What a user gave as a method's name, such as an algorithm's.
    """
    lines = []
    for name in method_entries():
        with suppress(InputError):
            summary = (inspect.getdoc(find_method(name)) or "").partition("\n")[0]
            if word.lower() in re.findall(r"\w+", summary.lower()):
                lines.append(f"\n  {name}: {summary}")
    if not lines or word.lower() in method_entries():  # the second is a name in capitals
        return None
    return InputError(
        f"No method is called {quote(word)}. These mention it, and `hcai list` names all:{''.join(lines)}"
    )
