"""A recorded episode as an animated GIF."""

import io
from collections.abc import Iterator

import numpy as np
from PIL import Image

from hcai_envs.records import Episode
from hcai_envs.registry import find_task

_PALETTE_FRAMES = 8
_LAST_FRAME_MS = 2000


def gif_bytes(episode: Episode, *, size: int = 640, most_frames: int = 500, seat: int = 0) -> bytes:
    """No side is longer than `size`. A long episode skips turns evenly, so memory does not grow with its length."""
    samples = [np.asarray(frame) for frame in _frames(episode, _PALETTE_FRAMES, size, seat)]
    palette = Image.fromarray(np.concatenate(samples)).quantize(255, Image.Quantize.MAXCOVERAGE, kmeans=1)
    frames = (
        frame.quantize(palette=palette, dither=Image.Dither.NONE) for frame in _frames(episode, most_frames, size, seat)
    )
    count = min(len(episode.actions) + 1, most_frames)
    durations = [1000 / find_task(episode.start.task).frames_per_second] * (count - 1) + [_LAST_FRAME_MS]
    file = io.BytesIO()
    next(frames).save(file, "GIF", save_all=True, append_images=frames, duration=durations, loop=0)
    return file.getvalue()


def _frames(episode: Episode, most: int, size: int, seat: int) -> Iterator[Image.Image]:
    shown = set(np.linspace(0, len(episode.actions), most).round().astype(int).tolist())
    for turn, batch in enumerate(episode.replay()):
        if turn in shown:
            frame = Image.fromarray(batch.picture(0, seat))
            frame.thumbnail((size, size), Image.Resampling.LANCZOS)
            yield frame
