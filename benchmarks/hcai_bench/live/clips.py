"""A clip as the frames that a person would have seen, had they sat beside its AI."""

from collections import defaultdict

from hcai_agents.preferences.clips import Clip, watching_seat
from hcai_agents.preferences.comparisons import Pair
from hcai_bench.live.controls import RealTimeControls, TurnControls, find_controls
from hcai_bench.live.screens import Frame
from hcai_bench.live.views import View


def controls_for(clip: Clip) -> TurnControls | RealTimeControls:
    """At the start of the clip's episode, for the seat whose view a rater has."""
    batch = clip.episode.start.batch()
    controls = find_controls(batch.name)(batch, watching_seat(clip.seat, batch.seats))
    controls.partner_name, controls.partner_named, controls.judged_seat = "the AI", True, clip.seat
    controls.begin_episode()
    return controls


def frames_in_step(pair: Pair) -> list[tuple[Frame, ...]]:
    """Both clips' frames. The one with fewer in a round waits on its last, so that both begin each round together."""
    clips = [_frames_by_round(clip) for clip in pair]
    longest = {number: max(len(clip.get(number, ())) for clip in clips) for number in sorted({*clips[0], *clips[1]})}
    shown = []
    for clip in clips:
        frames = [clip[min(clip)][0]]  # stands in until the clip has one of its own
        for number, count in longest.items():
            own = clip.get(number, [])
            frames += own
            frames += frames[-1:] * (count - len(own) if number < max(clip) else 0)
        shown.append(tuple(frames[1:]))
    return shown


def _frames_by_round(clip: Clip) -> dict[int, list[Frame]]:
    """Every step of a real-time game. Of any other, the seat's own turns and the outcomes that it is shown."""
    controls, frames = controls_for(clip), defaultdict[int, list[Frame]](list)
    batch = controls.batch
    for turn, actions in enumerate(clip.episode.actions):
        is_shown, number = turn >= clip.first_turn, int(batch.ledger.round[0])
        if is_shown and isinstance(controls, RealTimeControls):
            frames[number].append(_frame(controls.view()))
        elif is_shown and isinstance(controls, TurnControls) and batch.ledger.to_act[0, controls.seat]:
            frames[number].append(_frame(controls.view(), _move(controls, int(actions[controls.seat]))))
        batch.advance(actions[None])
        controls.stepped()
        if is_shown and not batch.finished[0] and (outcome := controls.round_outcome()):
            frames[number].append(_frame(*outcome))
    frames[int(batch.ledger.round[0])].append(_frame(controls.view(), controls.outcome() if batch.finished[0] else ""))
    return dict(frames)


def _move(controls: TurnControls, action: int) -> str:
    """Only the seat's own action is told, since another's may be hidden from it."""
    who = "The AI" if controls.seat == controls.judged_seat else "The simulated person"
    prompt = controls.prompt()
    move = f"{who} chooses: {controls.batch.action_names[controls.seat][action]}."
    return f"{prompt.text} {move}" if prompt.urgent else move


def _frame(view: View, caption: str = "") -> Frame:
    """Half a screen has no room for both a table and a picture."""
    return Frame(view=view.model_copy(update={"picture": None}) if view.tables else view, caption=caption)
