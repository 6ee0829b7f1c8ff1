"""The readable parts of an SB3 .zip file: its JSON, and its weights. The pickles in that JSON are never opened."""

import base64
import io
import json
import pickletools
from pathlib import Path
from typing import Any
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile

import torch
from torch import Tensor

from hcai_envs import InputError

LARGEST_FILE = 2**30
LARGEST_SETTINGS = 2**25
LARGEST_WEIGHTS = 2**28
LARGEST_LISTING = 2**20  # the names and shapes of the weights

DAMAGED = "It is cut short or damaged, or is not a model saved by SB3. Copy or save it again."

# Fewer than torch's `weights_only` allows, which includes calls that take any amount of memory.
_TENSOR_PARTS = ("collections OrderedDict", "torch._utils _rebuild_tensor_v2", "torch FloatStorage")
_OTHER_IMPORTS = ("STACK_GLOBAL", "INST", "EXT1", "EXT2", "EXT4")


class NeedsPython(InputError):
    """The file may be sound, but only SB3's own loader can rebuild it."""

    def __init__(self, reason: str) -> None:
        super().__init__(
            f"{reason} If you trust its author, load it yourself in Python, which can run any code in the file, and "
            'pass the model as the partner: hcai_bench.match(TASK, [PPO.load("FILE.zip"), ...]).'
        )


def read_archive(path: Path) -> tuple[dict[str, Any], dict[str, Tensor]]:
    """The model's settings and its policy's weights."""
    try:
        _require_at_most(LARGEST_FILE, path.stat().st_size, "It")
        with ZipFile(path) as archive:
            settings = json.loads(_unpack(archive, "data", LARGEST_SETTINGS))
            weights = _read_weights(_unpack(archive, "policy.pth", LARGEST_WEIGHTS))
    except InputError:
        raise
    except PermissionError as error:
        raise InputError(f"Cannot read it: {error.strerror}.") from None
    except Exception:  # zipfile, zlib, json and torch raise a dozen kinds between them
        raise InputError(DAMAGED) from None
    return settings, weights


def array_bytes(entry: Any) -> bytes:
    """The numbers of an array in the settings: the longest string of bytes in its pickle, which is only scanned."""
    try:
        operations = pickletools.genops(base64.b64decode(entry[":serialized:"]))
        return bytes(max((value for _, value, _ in operations if isinstance(value, bytes | bytearray)), key=len))
    except (LookupError, TypeError, ValueError):
        return b""


def _unpack(archive: ZipFile, name: str, largest: int) -> bytes:
    member = archive.getinfo(name)
    _require_at_most(largest, member.file_size, f"Unpacked, its part {name!r}")
    if member.compress_type not in (ZIP_STORED, ZIP_DEFLATED):  # zipfile unpacks the others without a limit
        raise InputError("It was packed again with an unusual compression. Give the .zip file as SB3 saved it.")
    with archive.open(member) as file:
        return file.read(member.file_size)


def _read_weights(content: bytes) -> dict[str, Tensor]:
    """Torch's file is a zip archive too. It gets a copy made of the parts that were checked."""
    checked = io.BytesIO()
    with ZipFile(io.BytesIO(content)) as archive, ZipFile(checked, "w") as copy:
        _require_at_most(LARGEST_WEIGHTS, sum(part.file_size for part in archive.infolist()), "Unpacked, its network")
        for name in dict.fromkeys(archive.namelist()):
            is_listing = name.lower().endswith(".pkl")
            part = _unpack(archive, name, LARGEST_LISTING if is_listing else LARGEST_WEIGHTS)
            if is_listing and not _builds_only_tensors(part):
                raise NeedsPython("Its weights hold something other than float32 tensors.")
            copy.writestr(name, part)
    checked.seek(0)
    weights = torch.load(checked, map_location="cpu", weights_only=True)
    _require_at_most(LARGEST_WEIGHTS, sum(tensor.nbytes for tensor in weights.values()), "Unpacked, its network")
    if not all(isinstance(name, str) and isinstance(tensor, Tensor) for name, tensor in weights.items()):
        raise InputError(DAMAGED)
    return dict(weights)


def _builds_only_tensors(listing: bytes) -> bool:
    return not any(
        operation.name in _OTHER_IMPORTS or (operation.name == "GLOBAL" and argument not in _TENSOR_PARTS)
        for operation, argument, _ in pickletools.genops(listing)
    )


def _require_at_most(largest: int, size: int, what: str) -> None:
    if size > largest:
        raise NeedsPython(f"{what} is larger than the limit of {largest // 2**20:,} MiB.")
