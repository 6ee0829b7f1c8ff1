"""Recognising a folder of fits, which needs no pandas."""

import os
from pathlib import Path

FITS = "fits.json"


def fits_file(path: Path) -> Path | None:
    """The file of fits that a path names: itself, or the one in that folder."""
    file = path if path.name == FITS else path / FITS
    return file if os.path.isfile(file) else None  # noqa: PTH113 (it never raises)
