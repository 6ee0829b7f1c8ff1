"""Reading the pictures of a study's instructions. Only their pixels are kept."""

import hashlib
import io
import warnings
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

import numpy as np
from PIL import Image as Pillow
from PIL import ImageOps

from hcai_bench.live.prose import blocks_of, picture_paths, without_picture_paths
from hcai_bench.live.views import Image
from hcai_bench.study.protocol import Protocol
from hcai_envs.errors import InputError, quote
from hcai_envs.validation import error_context

MOST_PICTURES = 20
LARGEST_FILE = 10_000_000  # bytes
MOST_PIXELS = 25_000_000
LONGEST_SIDE = 1600  # pixels. A larger picture is scaled down
_FORMATS = ("PNG", "JPEG", "GIF", "WEBP")


class Picture(NamedTuple):
    image: Image
    digest: bytes  # of its file, which unlike `image` does not depend on Pillow's version


def read_pictures(protocol: Protocol, folder: Path) -> dict[str, Picture]:
    """By the path that the instructions give, which starts from `folder`."""
    texts = [protocol.instructions, *(arm.instructions for arm in protocol.for_arm.values())]
    try:
        for key, text in (("consent", protocol.consent), ("debrief", protocol.debrief)):
            if picture_paths(text):
                raise InputError(f"{key} cannot show a picture. Move it to the instructions.")
        for text in texts:
            _require_plain_paths(text)
    except RecursionError:
        raise InputError("A text has too many asterisks or underscores around one word. Use at most three.") from None
    paths = dict.fromkeys(path for text in texts for path in picture_paths(text))
    if len(paths) > MOST_PICTURES:
        raise InputError(f"The instructions have {len(paths)} pictures. Use at most {MOST_PICTURES}.")
    pictures = {}
    for path in paths:
        with error_context(f"The picture {quote(path)}"):
            content = _locate(path, folder).read_bytes()
            pictures[path] = Picture(_pixels(content), hashlib.sha256(content).digest())
    return pictures


def _require_plain_paths(text: str) -> None:
    """Otherwise a file's name would be shown as text, or be stored in the records."""
    words = (span.text for block in blocks_of(text) for span in block.spans if not span.code)
    if any("![" in one for one in words) or set(picture_paths(without_picture_paths(text))) - {"picture"}:
        raise InputError("Write each picture as ![what it shows](name.png), with %20 for a space in its name.")


def _locate(path: str, folder: Path) -> Path:
    if ":" in path or path.startswith("//"):
        raise InputError("Pictures are never fetched. Save it beside the study file, and give its name.")
    try:
        file = (folder / unquote(path)).resolve()
        exists = file.is_file()
    except (OSError, ValueError, RuntimeError):
        raise InputError("This is not a possible path. Give the name of a file beside the study file.") from None
    if Path(unquote(path)).is_absolute() or not file.is_relative_to(folder.resolve()):
        raise InputError("Put it in the study file's folder, or below that, and give its path from there.")
    if not exists:
        raise InputError("There is no such file. A picture's path starts from the study file's folder.")
    if file.stat().st_size > LARGEST_FILE:
        raise InputError(f"It is larger than {LARGEST_FILE // 1_000_000} MB. Save a smaller copy.")
    return file


def _pixels(content: bytes) -> Image:
    """Upright, and on white where it was transparent, so that it looks the same on any page."""
    too_large = InputError(f"It has more than {MOST_PIXELS // 1_000_000} million pixels. Save a smaller copy.")
    try:
        with warnings.catch_warnings(action="ignore"), Pillow.open(io.BytesIO(content), formats=_FORMATS) as file:
            if file.width * file.height > MOST_PIXELS:
                raise Pillow.DecompressionBombError
            picture = (ImageOps.exif_transpose(file) or file).convert("RGBA")
    except Pillow.DecompressionBombError:
        raise too_large from None
    except (OSError, ValueError, SyntaxError):
        raise InputError("It is damaged, or is not a PNG, JPEG, GIF or WebP file. Save it again as PNG.") from None
    picture.thumbnail((LONGEST_SIDE, LONGEST_SIDE))
    on_white = Pillow.alpha_composite(Pillow.new("RGBA", picture.size, "white"), picture)
    return Image.of(np.asarray(on_white.convert("RGB")))
