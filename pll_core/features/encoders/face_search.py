"""The faces of many photos, found on this machine's cores or on a cluster, and cached."""

import threading
import warnings
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import BrokenExecutor
from contextlib import closing, suppress
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
import psutil
from joblib import Parallel, delayed

from pll_core.data.photos import Photo
from pll_core.data.pictures import MAX_PIXELS, Picture, UnreadablePictureError, decode
from pll_core.features.encoders.cache import EmbeddingCache, content_key
from pll_core.features.faces.detector import WIDTH, Face, face_model
from pll_core.features.faces.models import FacesUnavailableError, model_folder
from pll_core.runtime.array_types import Vector
from pll_core.runtime.errors import InputError
from pll_core.runtime.progress import Progress, TimeLeft
from pll_core.runtime.threads import in_threads, thread_count
from pll_core.runtime.workers import active

_METHOD = "dlib-faces 2"  # a change to what the detector finds needs another number
_ROW = 5 + WIDTH  # a face in the cache: its box, its turn and its embedding
_MAX_SIDE = int(MAX_PIXELS**0.5)
_PIXELS_FOR_PROCESSES = 4e6  # less is done before they have started
_BYTES_PER_PROCESS = 2**30
_SENT_AT_ONCE = 64  # which bounds the photos held in memory for a cluster
_one_at_a_time = threading.Lock()  # dlib's objects are not safe to share between threads


def find_faces(photos: Sequence[Photo], progress: Progress) -> dict[str, list[Face] | str]:
    """By photo id, its faces or why it could not be decoded. An interrupted search resumes."""
    cache = EmbeddingCache(_METHOD, _ROW)
    by_digest = {photo.digest: photo for photo in photos}
    found: dict[str, Vector | str] = dict(cache.get(by_digest))
    pending = [photo for digest, photo in by_digest.items() if digest not in found]
    pixels = sum(photo.size[0] * photo.size[1] for photo in pending)
    results = _each(_faces_in, [photo.picture for photo in pending], _bytes, pixels)
    time_left, before = TimeLeft(), len(found)
    with closing(results):
        for number, photo in enumerate(pending):
            count = f"{before + number:,} of {len(by_digest):,} photos"
            progress(done := number / len(pending), f"Finding faces: {count}{time_left(done)}")
            found[photo.digest] = rows = next(results)
            if not isinstance(rows, str):
                cache.put({photo.digest: rows})
    return {photo.id: _as_faces(found[photo.digest]) for photo in photos}


def _as_faces(rows: Vector | str) -> list[Face] | str:
    if isinstance(rows, str):
        return rows
    return [Face(tuple(r[:4].tolist()), int(r[4]), r[5:]) for r in rows.reshape(-1, _ROW)]


def face_vectors(pictures: Sequence[Picture | None], progress: Progress) -> list[Vector | None]:
    """An embedding for each crop, or for each picture that shows one face; None if unreadable."""
    cache, keys = EmbeddingCache(f"{_METHOD} boxes"), list(in_threads(_key, pictures))
    found: dict[str, Vector | str] = dict(cache.get(filter(None, keys)))
    pending = {k: p for k, p in zip(keys, pictures, strict=True) if k and k not in found}
    results = _each(_vector_of, list(pending.values()), _region, 1e5 * len(pending))
    time_left = TimeLeft()
    with closing(results):
        for number, key in enumerate(pending):
            done = number / len(pending)
            progress(done, f"Embedding faces: {number:,} of {len(pending):,}{time_left(done)}")
            found[key] = vector = next(results)
            if not isinstance(vector, str):
                cache.put({key: vector})
    return [None if isinstance(v := found.get(key, ""), str) else v for key in keys]


def _key(picture: Picture | None) -> str:
    with suppress(UnreadablePictureError):
        return content_key(picture.read()) if picture else ""
    return ""


def _bytes(picture: Picture) -> bytes:
    return picture.read()


def _region(picture: Picture) -> Any:
    """The box with room around it for the alignment, and its place on that."""
    return picture.cut_out(0.6) if picture.crop else (decode(picture.read(), 384), (0, 0, 1, 1))


def _faces_in(folder: Path, content: bytes) -> Vector:
    faces = face_model(folder).faces(decode(content, _MAX_SIDE))
    return np.array([(*face.box, face.turn, *face.vector) for face in faces], np.float32).ravel()


def _vector_of(folder: Path, region: Any) -> Vector:
    return face_model(folder).describe(*region)


Work = Callable[[Path, Any], Vector]


def _each(
    work: Work, pictures: Sequence[Any], fetch: Callable[[Picture], Any], pixels: float
) -> Generator[Vector | str, None, None]:
    """Each picture's numbers in order, or why it has none.

    dlib holds the interpreter's lock, so threads would not help.
    """
    if (pool := active()).remote:
        for start in range(0, len(pictures), _SENT_AT_ONCE):
            sent = [_fetched(fetch, picture) for picture in pictures[start : start + _SENT_AT_ONCE]]
            yield from pool.map(_on_worker, [(work, pool.share(given)) for given in sent])
        return
    folder = model_folder()
    count = min(thread_count(), psutil.virtual_memory().available // _BYTES_PER_PROCESS)
    if count < 2 or len(pictures) < 2 or pixels < _PIXELS_FOR_PROCESSES:
        yield from (_here(work, folder, fetch, picture) for picture in pictures)
        return
    calls = (delayed(_here)(work, folder, fetch, picture) for picture in pictures)
    results = Parallel(count, return_as="generator")(calls)
    try:
        for result in results:  # noqa: UP028
            yield result
    except BrokenExecutor:
        raise InputError(
            "A process that searched for faces was killed, most likely for lack of memory. Run "
            "again, which goes on from there. OMP_NUM_THREADS=1 uses a single process."
        ) from None
    finally:
        with warnings.catch_warnings(action="ignore"):  # about the calls that a cancel drops
            results.close()


def _fetched(fetch: Callable[[Picture], Any], picture: Picture) -> Any:
    try:
        return fetch(picture)
    except UnreadablePictureError as error:
        return str(error)


def _attempt(work: Work, folder: Path, given: Any) -> Vector | str:
    try:
        with _one_at_a_time:
            return given if isinstance(given, str) else work(folder, given)
    except UnreadablePictureError as error:
        return str(error)


def _here(
    work: Work, folder: Path, fetch: Callable[[Picture], Any], picture: Picture
) -> Vector | str:
    return _attempt(work, folder, _fetched(fetch, picture))


_workers_folder = lru_cache(maxsize=1)(model_folder)


def _on_worker(work: Work, given: Any) -> Vector | str:
    try:
        return _attempt(work, _workers_folder(), given)
    except FacesUnavailableError as error:
        raise InputError(f"A worker of the cluster cannot find faces. {error}") from None
