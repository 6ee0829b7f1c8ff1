"""The pictures that a table of items names: finding and checking their files, and preparing them for a screen."""

import io
import os
import warnings
from pathlib import Path, PureWindowsPath

import numpy as np
from PIL import Image, ImageOps

from hcai_envs.errors import InputError, quote
from hcai_envs.trials import Picture

LARGEST_PICTURE = 20_000_000  # bytes
MOST_PIXELS = 25_000_000
LONGEST_SHOWN_SIDE = 1400  # pixels
_FORMATS = ("PNG", "JPEG", "GIF", "BMP", "WEBP")
_readable: set[str] = set()  # digests, since each arm of a study reads the table again


def find_picture(name: str, folder: Path) -> Picture:
    """The picture that a cell names, in or below the table's folder, which is already resolved."""
    said = f"the picture {quote(name)}"
    path = Path(os.path.realpath(folder / name.replace("\\", "/")))
    if not path.is_relative_to(folder) or (PureWindowsPath(name).drive and not Path(name).is_absolute()):
        raise InputError(f"{said} is outside the table's folder, or is a link that leads out. Copy it into the folder.")
    if not os.path.isfile(path):  # noqa: PTH113 (it never raises)
        raise InputError(f"{said} is not in the table's folder. Check its name, with its ending and its capitals.")
    if (size := path.stat().st_size) > LARGEST_PICTURE:
        raise InputError(f"{said} has {size:,} bytes, and the limit is {LARGEST_PICTURE:,}. Save a smaller copy.")
    picture = Picture.of(path)
    if picture.digest not in _readable:
        _decoded(path.read_bytes(), said)
        _readable.add(picture.digest)
    return picture


def pixels_of(content: bytes) -> np.ndarray:
    """A picture's file as (height, width, 3) bytes: upright, on white, and no larger than a screen needs."""
    image = ImageOps.exif_transpose(_decoded(content, "An item's picture"))
    if image.mode.startswith("I"):  # 16 bits of grey, which a conversion would cut off at 255
        image = Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
    image = image.convert("RGBA")
    image.thumbnail((LONGEST_SHOWN_SIDE, LONGEST_SHOWN_SIDE))
    return np.asarray(Image.alpha_composite(Image.new("RGBA", image.size, "white"), image).convert("RGB"))


def _decoded(content: bytes, said: str) -> Image.Image:
    too_large = InputError(f"{said} has more than {MOST_PIXELS:,} pixels. Save a smaller copy.")
    try:
        with warnings.catch_warnings(action="ignore"):
            image = Image.open(io.BytesIO(content), formats=_FORMATS)
            if fits := image.width * image.height <= MOST_PIXELS:
                image.draft(None, (LONGEST_SHOWN_SIDE, LONGEST_SHOWN_SIDE))
                image.load()
    except Image.DecompressionBombError:
        raise too_large from None
    except (OSError, ValueError, SyntaxError, EOFError):
        raise InputError(f"{said} is damaged, or is not a picture. Save it as PNG or JPEG.") from None
    if not fits:
        raise too_large
    return image
