"""Steps a second of the cyber games, beside the kitchen's JaxMARL baseline: python benchmarks/speed/cyber.py"""

from timing import GAMES, STEPS, cores, jaxmarl_rate, random_play, rate, show

from hcai_envs import make_batch

HORIZON = 30


def main() -> None:
    with cores(1):
        peer = jaxmarl_rate()
        show("JaxMARL 0.2.0, kitchen", peer, peer)
        for task, options in (
            ("cage2", {"attacker": "beeline"}),
            ("cage2", {"attacker": "meander"}),
            ("cage2", {"green": True}),
            ("cyber", {"approval": False}),
            ("cyber", {"approval": True}),
        ):
            batch = make_batch(task, GAMES, seed=0, horizon=HORIZON, **options)
            show(f"`{task}` {options}", rate(random_play(batch, HORIZON), GAMES * STEPS), peer)


if __name__ == "__main__":
    main()
