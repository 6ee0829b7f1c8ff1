"""How many remote participants were drawn to play with other people, and never got as far as a record."""

from pathlib import Path
from typing import Literal

from hcai_envs.files import read_text, write_atomically
from hcai_envs.validation import Settings, error_context

UNMATCHED = "unmatched.json"


class Unmatched(Settings):
    """A count, and nothing about anyone, so that it can be shared with the records."""

    format: Literal["hcai-unmatched"] = "hcai-unmatched"
    version: Literal[1] = 1
    people: int = 0

    @classmethod
    def of(cls, folder: Path) -> "Unmatched":
        with error_context(path := folder / UNMATCHED):
            return cls.model_validate_json(read_text(path, 10_000)) if path.exists() else cls()

    def store_in(self, folder: Path) -> None:
        write_atomically(folder / UNMATCHED, self.model_dump_json().encode())
