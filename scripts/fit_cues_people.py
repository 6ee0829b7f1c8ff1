"""Rebuild the cues task's shipped fits: python scripts/fit_cues_people.py FOLDER"""

import argparse
from pathlib import Path

from hcai_agents.cues.fitted import SHIPPED_FITS, SelectionFit, ShippedFits
from hcai_agents.cues.models import MODELS
from hcai_agents.models.fitter import fit_models
from hcai_bench.cues.choices import read_choices
from hcai_bench.cues.figures import sample_of
from hcai_bench.cues.fit import find

TOLD = {
    "rieskamp_otto": (0.9, 0.85, 0.78, 0.75, 0.7, 0.6),
    "walsh_gluck": (0.8, 0.75, 0.7, 0.69),
    "hilbig_moshagen": (0.9, 0.8, 0.7, 0.6),
}


def fitted(data: Path) -> ShippedFits:
    choices = {name: read_choices(data / name / "choices.csv.gz", validities=told) for name, told in TOLD.items()}
    learners = choices["rieskamp_otto"]
    fits = fit_models(MODELS, learners, ["ssl"])
    found = find(fits, learners).content
    selection = dict(fits.by_name["ssl"].estimates.iloc[0], rmse=found["ssl_rmse"])
    selection |= {"held_out_rmse": found["ssl_held_out_rmse"]}
    recognisers = fit_models(MODELS, read_choices(data / "recognition" / "choices.csv.gz"))
    return ShippedFits(
        samples={name: sample_of(frame) for name, frame in choices.items()},
        adherence=recognisers.by_name["recognition"].estimates.adherence.round(3).tolist(),
        selection=SelectionFit(
            people=learners.participant.nunique(), **{name: round(value, 4) for name, value in selection.items()}
        ),
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that has a folder for each data set")
    SHIPPED_FITS.write_text(fitted(parser.parse_args().data).model_dump_json() + "\n")
