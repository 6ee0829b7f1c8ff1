from typer.testing import CliRunner

from hcai_bench.cli import app
from hcai_envs import Team, make_batch


def test_a_short_training_learns_to_read_the_cards(tmp_path):
    trained = CliRunner().invoke(app, ["train", "advice", "--steps", "20000", "--out", str(tmp_path / "partner")])
    assert trained.exit_code == 0, trained.output
    assert Team(make_batch("advice", 200, seed=0), [tmp_path / "partner"] * 2).play_episode().mean() > 0.62
