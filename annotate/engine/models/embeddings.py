"""Vectors for texts, with a cache on disk. A reader is only asked for a text that is not in the cache."""

import hashlib
import os
import secrets
import zipfile
from collections.abc import Iterator
from contextlib import AbstractContextManager, suppress
from functools import lru_cache
from pathlib import Path
from typing import Protocol

import joblib
import numpy as np
from threadpoolctl import threadpool_limits

from annotate.arrays import Floats
from annotate.engine.features.texts import Texts
from annotate.parallel import Progress

# Part of the cache's key. A change to how vectors are made needs a new number.
RECIPE = 1
TEXTS_PER_FILE = 128


class Reader(Protocol):
    @property
    def key(self) -> str: ...

    def read(self, texts: list[str]) -> Floats: ...


def is_cached(texts: Texts, reader: Reader) -> bool:
    return not _shelf(texts.cache, reader.key).missing(texts)


def embed(texts: Texts, reader: Reader, progress: Progress = lambda _: None) -> Floats:
    """A row for each text. Vectors are rounded to half precision at once, so the cache changes no result."""
    key = reader.key
    if key not in texts.from_networks:
        shelf = _shelf(texts.cache, key)
        found = shelf.read(set(texts.digests.tolist()))
        missing = {
            digest: text
            for digest, text in zip(texts.digests.tolist(), texts.texts, strict=True)
            if digest not in found
        }
        digests = list(missing)
        for start in range(0, len(digests), TEXTS_PER_FILE):
            some = digests[start : start + TEXTS_PER_FILE]
            vectors = reader.read([missing[digest] for digest in some]).astype(np.float16)
            shelf.write(some, vectors)
            found.update(zip(some, vectors, strict=True))
            progress((start + len(some)) / len(digests))
        texts.from_networks[key] = np.array([found[digest] for digest in texts.digests.tolist()])
    return texts.from_networks[key].astype(np.float32)


def forget(cache: Path, digests: set[int]) -> None:
    """Drop these texts' vectors, of every reader."""
    for folder in cache.glob("embeddings/*"):
        _Shelf(folder).drop(digests)


def all_cores() -> AbstractContextManager[object]:
    """The learner runs on one thread, but reading is worth all that the process may use. Import the runtime first."""
    return threadpool_limits(int(os.environ.get("OMP_NUM_THREADS") or joblib.cpu_count()), "openmp")


class _Shelf:
    """A folder of files that never change, each with some texts' digests and vectors. A damaged one is passed over."""

    def __init__(self, folder: Path | None) -> None:
        self.folder = folder
        self.contents: dict[Path, set[int]] = {}

    def missing(self, texts: Texts) -> set[int]:
        return set(texts.digests.tolist()).difference(*(digests for _, digests in self._files()))

    def read(self, wanted: set[int]) -> dict[int, Floats]:
        found = {}
        for path, digests in self._files():
            if not wanted.isdisjoint(digests):
                found.update({digest: vector for digest, vector in self._load(path).items() if digest in wanted})
        return found

    def write(self, digests: list[int], vectors: Floats) -> None:
        if self.folder:
            with suppress(OSError):  # A cache that cannot be written only costs time.
                self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
                with (partial := self.folder / secrets.token_hex(8)).open("wb") as file:
                    np.savez(file, digests=np.array(digests, np.uint64), vectors=vectors)
                partial.replace(partial.with_suffix(".npz"))

    def drop(self, unwanted: set[int]) -> None:
        for path, digests in self._files():
            if not unwanted.isdisjoint(digests):
                if kept := {digest: vector for digest, vector in self._load(path).items() if digest not in unwanted}:
                    self.write(list(kept), np.array(list(kept.values())))
                path.unlink(missing_ok=True)

    def _files(self) -> Iterator[tuple[Path, set[int]]]:
        for path in sorted(self.folder.glob("*.npz")) if self.folder else []:
            if path not in self.contents:
                self._load(path)
            yield path, self.contents[path]

    def _load(self, path: Path) -> dict[int, Floats]:
        try:
            with path.open("rb") as file, np.load(file, allow_pickle=False) as arrays:
                vectors = dict(zip(arrays["digests"].tolist(), arrays["vectors"], strict=True))
        except (OSError, ValueError, KeyError, EOFError, zipfile.BadZipFile):
            vectors = {}
        self.contents[path] = set(vectors)
        return vectors


@lru_cache(maxsize=4)
def _shelf(cache: Path | None, key: str) -> _Shelf:
    folder = hashlib.sha256(f"{RECIPE} {key}".encode()).hexdigest()[:16]
    return _Shelf(cache and cache / "embeddings" / folder)
