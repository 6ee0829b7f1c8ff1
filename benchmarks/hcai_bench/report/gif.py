"""A recorded episode as an animated GIF."""

from collections.abc import Iterator

import numpy as np
from PIL import GifImagePlugin, Image

from hcai_envs.records import Episode
from hcai_envs.registry import find_task

_PALETTE_FRAMES = 8
_LAST_FRAME_MS = 2000
_UNCHANGED = 255  # the palette's last place is see-through
_KEEP = 1  # each frame is drawn over the one before


def gif_bytes(episode: Episode, *, size: int = 640, most_frames: int = 500, seat: int = 0) -> bytes:
    """No side is longer than `size`. A long episode skips turns evenly, so memory does not grow with its length."""
    samples = [np.asarray(frame) for frame in _frames(episode, _PALETTE_FRAMES, size, seat)]
    palette = Image.fromarray(np.concatenate(samples)).quantize(_UNCHANGED, Image.Quantize.MAXCOVERAGE)
    count = min(len(episode.actions) + 1, most_frames)
    durations = [1000 / find_task(episode.start.task).frames_per_second] * (count - 1) + [_LAST_FRAME_MS]
    screen = Image.new("P", samples[0].shape[1::-1])
    screen.putpalette(bytes(palette.getpalette() or ()).ljust(3 * 256, b"\0"))
    parts, before = GifImagePlugin.getheader(screen, info={"loop": 0, "optimize": False})[0], None
    for frame, duration in zip(_frames(episode, most_frames, size, seat), durations, strict=False):
        now = np.asarray(frame.crop((0, 0, *screen.size)).convert("RGBA")).view(np.uint32)[..., 0]
        changed = np.ones(now.shape, bool) if before is None else now != before
        changed[0, 0] |= not changed.any()  # a frame needs a pixel
        patch, corner = _patch(now, changed, palette)
        parts += GifImagePlugin.getdata(patch, corner, duration=duration, transparency=_UNCHANGED, disposal=_KEEP)
        before = now
    return b"".join([*parts, b";"])


def _patch(pixels: np.ndarray, changed: np.ndarray, palette: Image.Image) -> tuple[Image.Image, tuple[int, int]]:
    """The box around what changed, and its corner. Only changed pixels are matched to the palette, which is slow."""
    (top, bottom), (left, right) = (np.flatnonzero(changed.any(axis=axis))[[0, -1]].tolist() for axis in (1, 0))
    line = Image.fromarray(pixels[changed].view(np.uint8).reshape(1, -1, 4)).convert("RGB")
    box = changed[top : bottom + 1, left : right + 1]
    places = np.full(box.shape, _UNCHANGED, np.uint8)
    places[box] = np.asarray(line.quantize(palette=palette, dither=Image.Dither.NONE))[0]
    return Image.fromarray(places), (left, top)


def _frames(episode: Episode, most: int, size: int, seat: int) -> Iterator[Image.Image]:
    shown = set(np.linspace(0, len(episode.actions), most).round().astype(int).tolist())
    for turn, batch in enumerate(episode.replay()):
        if turn in shown:
            frame = Image.fromarray(batch.picture(0, seat))
            frame.thumbnail((size, size), Image.Resampling.HAMMING)
            yield frame
