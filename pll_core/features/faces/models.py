"""dlib's two model files: finding them, and getting them from their author."""

import bz2
import hashlib
import os
from collections.abc import Callable
from http.client import HTTPException
from importlib import invalidate_caches
from importlib.util import find_spec
from pathlib import Path
from urllib.request import urlopen

from pll_core.runtime.atomic_files import cache_folder, written_whole
from pll_core.runtime.errors import InputError
from pll_core.runtime.progress import Progress

FOLDER_SETTING, SET_UP = "PLL_FACE_MODELS", "python studio.py faces"
SOURCE = "https://github.com/davisking/dlib-models/raw/master/"
LANDMARKS, NETWORK = (
    "shape_predictor_5_face_landmarks.dat",
    "dlib_face_recognition_resnet_model_v1.dat",
)
CHECKSUMS = {  # SHA-256 of the unpacked files
    LANDMARKS: "c4b1e9804792707d3a405c2c16a80a20269e6675021f64a41d30fffafbc41888",
    NETWORK: "55533b28a95800a551ba546ba62fe69625c7e95a7061c338adffead08719da30",
}
OFFER = (
    "Finding faces needs two model files, about 30 MB in all, which dlib's author Davis King has "
    "put in the public domain. They are downloaded once from github.com/davisking/dlib-models, and "
    "no photo leaves this machine."
)
NO_DLIB = (
    f"Finding faces needs the library dlib, which is not installed. Run `{SET_UP}` once, or "
    'install the extra with `pip install ".[faces]"`.'
)
_MAX_BYTES, _CHUNK, _TIMEOUT = 2**26, 2**18, 30


class FacesUnavailableError(InputError):
    """dlib or its models cannot be used. The message says what to do."""


def has_dlib() -> bool:
    invalidate_caches()  # it may have been installed while the app ran
    return find_spec("dlib") is not None


def _folder() -> Path:
    chosen = os.environ.get(FOLDER_SETTING)
    return Path(chosen).expanduser().absolute() if chosen else cache_folder() / "face-models"


def _is_sound(file: Path) -> bool:
    try:
        with file.open("rb") as stream:
            return hashlib.file_digest(stream, "sha256").hexdigest() == CHECKSUMS[file.name]
    except OSError:
        return False


def lacking_models() -> list[str]:
    """The files that are missing or damaged."""
    return [name for name in CHECKSUMS if not _is_sound(_folder() / name)]


def may_download() -> bool:
    """A folder that the user chose is theirs, and nothing is written to it."""
    return not os.environ.get(FOLDER_SETTING)


def model_folder() -> Path:
    """Where the checked models are. Raises unless faces can be found on this machine."""
    if not has_dlib():
        raise FacesUnavailableError(NO_DLIB)
    if not (lacking := lacking_models()):
        return _folder()
    if may_download():
        raise FacesUnavailableError(
            f"The face models are not on this machine yet. Run `{SET_UP}` or `pll faces`, which "
            f"asks before it downloads them, or set {FOLDER_SETTING} to a folder that has them."
        )
    state = "is not the author's file" if (_folder() / lacking[0]).exists() else "is not there"
    raise FacesUnavailableError(
        f"{FOLDER_SETTING} names {_folder()}, but {lacking[0]} {state}. Get "
        f"{SOURCE}{lacking[0]}.bz2 and unpack it there, or unset {FOLDER_SETTING} and run "
        f"`{SET_UP}`."
    )


def download_models(progress: Progress) -> None:
    """Call this only once the user has agreed. A file is kept only if its checksum is right."""
    for number, name in enumerate(lacking := lacking_models() if may_download() else []):
        address = f"{SOURCE}{name}.bz2"
        try:
            content = _unpacked(address, lambda step: progress(number / len(lacking), step))  # noqa: B023
            if hashlib.sha256(content).hexdigest() != CHECKSUMS[name]:
                raise OSError("its checksum is not that of the author's file")
            _folder().mkdir(parents=True, exist_ok=True)
            with written_whole(_folder() / name) as stream:
                stream.write(content)
        except (OSError, EOFError, HTTPException) as error:
            raise FacesUnavailableError(
                f"{address} could not be downloaded ({error}). Check the network and try again, "
                f"or get and unpack the file yourself, and set {FOLDER_SETTING} to its folder."
            ) from None


def _unpacked(address: str, report: Callable[[str], None]) -> bytes:
    content = bytearray()
    with urlopen(address, timeout=_TIMEOUT) as response, bz2.open(response) as stream:
        while len(content) < _MAX_BYTES and (chunk := stream.read(_CHUNK)):
            content += chunk
            report(f"Downloading the face models: {len(content) >> 20} MB")
    return bytes(content)
