"""Embeddings from a sentence-transformers model, each computed once and then cached."""

import hashlib
import json
import sqlite3
import sys
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

import numpy as np

from hcai_bench.data.sets import cache_folder
from hcai_envs.errors import InputError, quote
from hcai_envs.phishing.emails import MINILM
from hcai_envs.progress import Progress

AT_ONCE = 64
_ACTIVITY = "Embedding emails"


def to_standard_error(activity: str, done: int, total: int) -> None:
    """The `Progress` of a bank that a task's option names: a line for each tenth."""
    if done == 0 or 10 * done // total > 10 * (done - AT_ONCE) // total:
        print(f"{done / total:4.0%} {activity} ({done:,} of {total:,})", file=sys.stderr)


def model_name(model: str) -> str:
    """What banks and records call a model. It is never a path."""
    name = Path(model).resolve().name if Path(model).is_dir() else model
    return MINILM if name == MINILM.partition("/")[2] else name


def embed(
    texts: Sequence[str], model: str = MINILM, progress: Progress = to_standard_error, download: bool = True
) -> np.ndarray:
    """(texts, dimensions) float32, each of length 1. If all are cached, this needs neither the model nor torch.

    Args:
        texts: What to embed. The model reads only as much of each as it can take.
        model: A sentence-transformers model's name on Hugging Face, or its folder. Its own code is never run.
        progress: Called before each batch.
        download: Whether a model that is not on this machine may be fetched.
    """
    identity = _identity(model)
    keys = [hashlib.sha256(f"{identity}\n{text}".encode()).digest() for text in texts]
    with _cache() as cache:
        rows = {key: cache.execute("SELECT vector FROM vectors WHERE key = ?", [key]).fetchone() for key in keys}
        found = {key: row[0] for key, row in rows.items() if row}
        lacking = {key: text for key, text in zip(keys, texts, strict=True) if key not in found}
        order = sorted(lacking, key=lambda key: len(lacking[key]))  # a batch is padded to its longest text
        encoder: Any = None
        for start in range(0, len(order), AT_ONCE):
            encoder = load_encoder(model, download) if encoder is None else encoder
            progress(_ACTIVITY, start, len(order))
            batch = order[start : start + AT_ONCE]
            made = encoder.encode([lacking[key] for key in batch], normalize_embeddings=True, show_progress_bar=False)
            new = {key: vector.astype("<f4").tobytes() for key, vector in zip(batch, made, strict=True)}
            found |= new
            with suppress(sqlite3.OperationalError), cache:  # a cache that cannot be written still serves what it has
                cache.executemany("INSERT OR REPLACE INTO vectors VALUES (?, ?)", new.items())
    if len({len(vector) for vector in found.values()}) > 1:
        raise InputError(f"The model {model} has changed since it was cached. Delete {_cache_file()}.")
    return np.array([np.frombuffer(found[key], "<f4") for key in keys])


def load_encoder(model: str, download: bool = True) -> Any:
    _refuse_code(Path(model))
    try:
        from sentence_transformers import SentenceTransformer
    except ImportError:
        raise InputError(
            'Embedding emails needs the extra `text`. In the repository, run pip install ".[text]".'
        ) from None
    name, cause = model if Path(model).is_dir() else model_name(model), ""
    for local in (True, False) if download else (True,):  # the copy on this machine needs no network
        try:
            return SentenceTransformer(name, trust_remote_code=False, local_files_only=local)
        except Exception as error:  # the libraries have no one error type
            cause = " ".join(str(error).split())[:200]
    raise InputError(
        f"Cannot load the embedding model {quote(model)} ({cause}). Name a sentence-transformers model or its folder, "
        "and be online for its first use. A model that needs code of its own is never loaded."
    )


def _refuse_code(folder: Path) -> None:
    """The library trusts any code in a folder on this machine, whatever it is told."""
    for file in folder.rglob("*.py") if folder.is_dir() else ():
        raise InputError(f"The model's folder holds code ({file.name}), which is never run. Choose another model.")


def _identity(model: str) -> str:
    """A model in a folder may be trained again under the same name."""
    if not (folder := Path(model)).is_dir():
        return model_name(model)
    if not (folder / "modules.json").is_file() and not (folder / "config.json").is_file():
        raise InputError(f"The folder {quote(model)} holds no model. Name one that sentence-transformers saved.")
    files = sorted(file for file in folder.resolve().rglob("*") if file.is_file())
    return json.dumps([(str(file), file.stat().st_size, file.stat().st_mtime_ns) for file in files])


def _cache_file() -> Path:
    return cache_folder() / "embeddings.sqlite"


@contextmanager
def _cache() -> Iterator[sqlite3.Connection]:
    """It holds hashes of texts and their vectors, and no text."""
    table = "CREATE TABLE IF NOT EXISTS vectors (key BLOB PRIMARY KEY, vector BLOB NOT NULL)"
    try:
        try:
            _cache_file().parent.mkdir(parents=True, exist_ok=True)
            (connection := sqlite3.connect(_cache_file(), timeout=30)).execute(table)
        except (OSError, sqlite3.OperationalError):  # with nowhere to write, every use embeds again
            (connection := sqlite3.connect(":memory:")).execute(table)
        with closing(connection):
            yield connection
    except sqlite3.DatabaseError:
        raise InputError(f"The cache of embeddings is damaged. Delete {_cache_file()}.") from None
