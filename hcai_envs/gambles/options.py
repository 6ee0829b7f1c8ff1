import hashlib
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import Field, PlainSerializer, PlainValidator, model_validator

from hcai_envs.errors import InputError, quote
from hcai_envs.gambles.problems import Gamble, Problem, Problems
from hcai_envs.loaders import find_loader
from hcai_envs.options import ItemPool
from hcai_envs.trials.bank import as_stored, join_records, shared_by_records
from hcai_envs.trials.codes import AI
from hcai_envs.trials.options import MOST_TRIALS, TrialOptions

Paradigm = Literal["description", "sampling", "repeated"]
PARADIGMS: tuple[Paradigm, ...] = ("description", "sampling", "repeated")
VARIED = "varied"
GENERATED = VARIED, "close"
MOST_DRAWS = 1000
REPEATED_TRIALS, GENERATED_TRIALS = 100, 10


def _loaded(problems: Any) -> Problems | str:
    if isinstance(problems, Problems) or (isinstance(problems, str) and problems in GENERATED):
        return problems
    if isinstance(problems, str | Path):
        return find_loader("problems")(str(problems))
    if isinstance(problems, list | tuple | dict):
        return Problems.parse(problems if isinstance(problems, dict) else {"items": problems})
    raise InputError(f"Give {' or '.join(GENERATED)}, the path of a table, or a list; got {quote(problems)}.")


class GamblesOptions(TrialOptions):
    paradigm: Paradigm = Field("description", description="how players learn what the gambles pay")
    problems: Annotated[Problems | str, PlainValidator(_loaded), PlainSerializer(as_stored)] = Field(
        VARIED, description="varied or close, which are generated, or the path of your own table"
    )
    a: Gamble | None = Field(None, description="option A of your one problem, such as '4:0.8 0:0.2'")
    b: Gamble | None = Field(None, description="option B of that problem, such as 3")
    horizon: int | None = Field(
        None,
        ge=1,
        le=MOST_TRIALS,
        description="paid choices in an episode; by default 100 if repeated, else 10 generated or 1 of your own",
    )
    most_draws: int = Field(100, ge=2, le=MOST_DRAWS, description="sampling: how often a seat may draw in a problem")
    ai_samples: int | None = Field(
        None,
        ge=1,
        le=MOST_DRAWS // 2,
        description="the AI gets this many private draws of each option, in place of a description or its own drawing",
    )
    show_history: bool = Field(
        False, description="a person's screen tallies every outcome that they have seen, and not only the latest"
    )
    feedback: bool = Field(True, description="the payoff is shown after each choice")
    show_explanation: bool = Field(True, description="it has no effect, since advice on gambles has no explanation")

    @property
    def own_problems(self) -> Sequence[Problem] | None:
        """The user's problems, or None if they are generated."""
        if self.a and self.b:
            return (Problem.model_construct(a=self.a, b=self.b, id="1"),)
        return None if isinstance(self.problems, str) else self.problems.items

    @property
    def rounds(self) -> int:
        if self.horizon or self.paradigm == "repeated":
            return self.horizon or REPEATED_TRIALS
        return GENERATED_TRIALS if self.own_problems is None else 1

    @property
    def problems_an_episode(self) -> int:
        return 1 if self.paradigm == "repeated" else self.rounds

    @property
    def explanation_shown(self) -> bool:
        return False

    def given_draws(self, seat: int) -> int:
        """How many draws of each option a seat is handed when a problem begins.

        Args:
            seat: The seat's number.
        """
        return (self.ai_samples or 0) if self.role_of(seat) == AI else 0

    def may_draw(self, seat: int) -> bool:
        """Whether a seat takes draws of its own.

        Args:
            seat: The seat's number.
        """
        return self.paradigm == "sampling" and not self.given_draws(seat)

    def is_described(self, seat: int) -> bool:
        """Whether a seat is told the outcomes and their chances.

        Args:
            seat: The seat's number.
        """
        return self.paradigm == "description" and not self.given_draws(seat)

    def held_baselines(self) -> dict[str, str]:
        """In repeated choice, each side has learned from the team's choices, so neither answers as if alone."""
        return {} if self.paradigm == "repeated" else super().held_baselines()

    def game(self) -> dict[str, Any]:
        problems = self.problems if isinstance(self.problems, str) else self.problems.digest
        return self.model_dump(exclude={"horizon", "problems"}) | {"problems": problems}

    def trained_for(self) -> dict[str, Any]:
        """A trained partner may meet other problems, and a stronger or weaker teammate."""
        free = ("problems", "a", "b", "ai_samples", "evidence", "most_draws", "show_history")
        return {key: value for key, value in self.game().items() if key not in free}

    def as_arguments(self, **shown: Any) -> list[str]:
        named = {} if isinstance(self.problems, str) else {"problems": self.problems.name}
        return super().as_arguments(**named | shown)

    def for_partners(self) -> Self:
        """A seat learns of the user's problems only in play."""
        if self.own_problems is None:
            return self
        hidden = Problems.model_construct(name="hidden", items=(), digest="", episodes=None)
        return self.model_copy(update={"horizon": self.rounds, "a": None, "b": None, "problems": hidden})

    def for_practice(self) -> Self:
        """Practice on the user's one problem would give it away, so that is played on generated ones."""
        return self.model_copy(update={"horizon": self.rounds, "a": None, "b": None}) if self.a else self

    def item_pool(self) -> ItemPool | None:
        if isinstance(self.problems, str):
            return None
        looks = (repr((one.a, one.b)).encode() for one in self.problems.items)
        places = {hashlib.sha256(one).digest(): place for place, one in enumerate(looks)}
        return ItemPool(self.problems.name, places, {}, self.problems_an_episode)

    def with_items(self, places: Sequence[int]) -> Self:
        if isinstance(self.problems, str):
            return self
        return self.model_copy(update={"problems": self.problems.part(places)})

    @classmethod
    def shared_by_records(cls, recorded: dict[str, Any]) -> dict[str, Any]:
        problems = recorded.get("problems")
        return recorded | {"problems": shared_by_records(problems)} if isinstance(problems, dict) else recorded

    @classmethod
    def join_records(cls, recorded: Sequence[dict[str, Any]]) -> dict[str, Any]:
        if not isinstance(recorded[0].get("problems"), dict):
            return recorded[0]
        return recorded[0] | {"problems": join_records([options["problems"] for options in recorded])}

    @classmethod
    def named_values(cls) -> dict[str, list[str]]:
        return {"problems": list(GENERATED)}

    @model_validator(mode="after")
    def _check_problems(self) -> Self:
        if (self.a is None) != (self.b is None):
            raise InputError(f"A problem has two options. Give {'b' if self.a else 'a'} too.")
        if self.a and self.problems != VARIED:
            raise InputError("Give a and b, or problems, but not both.")
        if self.paradigm == "repeated" and not self.feedback:
            raise InputError("In repeated choice, payoffs are all that a player learns from. Set feedback=true.")
        return self
