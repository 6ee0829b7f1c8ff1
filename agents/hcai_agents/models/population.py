"""A folder of fits as a partner: a simulated population."""

from pathlib import Path

from hcai_agents.models.stored import StoredFits
from hcai_envs import Partner


def load_population(file: Path) -> Partner:
    """Return the simulated people of a `fits.json`. Their `check` says how the model was checked.

    Args:
        file: The file, in a folder that `hcai fit` wrote.
    """
    stored = StoredFits.read(file)
    partner = stored.partner()
    partner.simulates_person = True
    named = f"The people of {file.resolve().parent.name} are simulated."
    partner.check = f"{named} {stored.check}"
    partner.caveat = " ".join(filter(None, (stored.model.caveat, partner.caveat)))
    return partner
