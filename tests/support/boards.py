"""Small kitchens, played by letters: n, s, e, w, . (stay) and i (interact)."""

from hcai_envs import make_batch
from hcai_envs.kitchen import codes


class Board:
    def __init__(self, grid, options=None, **layout):
        self.batch = make_batch("kitchen", 1, layout={"grid": grid, **layout}, **options or {})
        self.step = self.batch.reset()
        self.shaped = 0

    def play(self, *scripts):
        length = max(map(len, scripts))
        scripts = [*scripts, *[""] * (self.batch.seats - len(scripts))]
        for letters in zip(*(script.ljust(length, ".") for script in scripts), strict=True):
            self.step = self.batch.step([["nsew.i".index(letter) for letter in letters]])
            self.shaped = self.shaped + self.step.shaped[0]
        return self

    @property
    def places(self):
        return [self.batch.plan.position(cell) for cell in self.batch.state.cell[0]]

    @property
    def hands(self):
        return [codes.ITEM_NAMES[codes.kind_of(item)] for item in self.batch.state.held[0]]

    @property
    def score(self):
        return self.step.score[0]

    def seen(self, seat=0):
        """The observation by name."""
        names = self.batch.observations[self.batch.observation].names
        return {name: self.step.obs[0, seat, ..., index] for index, name in enumerate(names)}


def orders(*recipes):
    return [{"ingredients": [{"o": "onion", "t": "tomato"}[letter] for letter in recipe]} for recipe in recipes]
