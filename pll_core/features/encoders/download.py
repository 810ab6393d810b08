"""Getting a model from the Hugging Face hub, and saying why that failed."""

import logging
import os
import threading
from pathlib import Path

from pll_core.runtime.progress import Progress

_WEIGHTS = ("model.safetensors", "model.safetensors.index.json", "pytorch_model.bin")
_log = logging.getLogger(__name__)
_CONFIG, MODULES = "config.json", "modules.json"
_SETTINGS = {
    "image": ("preprocessor_config.json",),
    "description": ("preprocessor_config.json", "tokenizer.json"),
    "tagger": (
        "tokenizer.json", "tokenizer_config.json", "vocab.txt", "vocab.json", "merges.txt",
        "sentencepiece.bpe.model",
    ),
    "text": (
        "tokenizer.json", "tokenizer_config.json", "vocab.txt", "sentence_bert_config.json",
        "config_sentence_transformers.json", "1_Pooling/config.json", MODULES,
    ),
}  # fmt: skip
_REPORT_INTERVAL = 0.3  # seconds


class EncoderUnavailableError(Exception):
    """An encoder cannot be used. The message says why and what to do, without a full stop."""


def missing_package(error: ImportError) -> EncoderUnavailableError:
    """Name the library that an encoder lacks. Transformers names it only in a paragraph."""
    if error.name:
        return EncoderUnavailableError(
            f"it needs the package {error.name.partition('.')[0]}, which is missing. Install it"
        )
    said = " ".join(str(error).split()).partition(". ")[0][:200].rstrip(".")
    return EncoderUnavailableError(f"a library is missing ({said}). Install it")


def local_folder(name: str, kind: str = "") -> Path | None:
    """The folder of this name, or of the downloaded model. Asks no server.

    A text model is complete only if it is known whether it has pooling settings.
    """
    if os.path.isdir(name):
        return Path(name)
    from huggingface_hub import try_to_load_from_cache

    try:
        config, modules, *weights = (
            try_to_load_from_cache(name, file) for file in (_CONFIG, MODULES, *_WEIGHTS)
        )
    except (ValueError, OSError):
        return None
    complete = any(isinstance(file, str) for file in weights) and (modules or kind != "text")
    return Path(config).parent if complete and isinstance(config, str) else None


def is_here(name: str, kind: str = "") -> bool:
    return local_folder(name, kind) is not None


def disable_extra_requests() -> None:
    """Turn off the requests that the Hugging Face libraries make besides the download.

    By default the client reports on its surroundings and fetches a list for doing so, and
    Transformers asks a service to convert weights in an older format, then downloads those too.
    """
    from huggingface_hub import constants

    constants.HF_HUB_DISABLE_TELEMETRY = True
    os.environ["DISABLE_SAFETENSORS_CONVERSION"] = "1"


def download(name: str, kind: str, progress: Progress) -> Path:
    """Download a model's settings and weights, and return their folder.

    That happens in a thread, which outlives a Cancel, since the client cannot be stopped.
    """
    disable_extra_requests()
    failures: list[Exception] = []

    def fetch() -> None:
        try:
            _fetch_files(name, kind)
        except Exception as error:  # the client raises many kinds
            failures.append(error)

    thread = threading.Thread(target=fetch, daemon=True)
    thread.start()
    while thread.is_alive():
        progress(0, f"Downloading {name}")
        thread.join(_REPORT_INTERVAL)
    if failures:
        raise unavailable(name, failures[0]) from failures[0]
    if folder := local_folder(name, kind):
        return folder
    raise EncoderUnavailableError("it has no weights that Transformers reads. Check the name")


def _fetch_files(name: str, kind: str) -> None:
    from huggingface_hub import constants, get_session, hf_hub_download, hf_hub_url

    # Any answer will do. Without one the client would retry for minutes.
    get_session().head(hf_hub_url(name, _CONFIG), timeout=constants.HF_HUB_ETAG_TIMEOUT)
    if not is_here(name, kind):
        _log.warning("Downloading %s from Hugging Face, once. HF_HUB_OFFLINE=1 forbids this.", name)
    hf_hub_download(name, _CONFIG)
    for file in _SETTINGS.get(kind, ()):
        _fetch_if_there(name, file)
    for file in _WEIGHTS:  # last, so that a model with weights has its settings too
        if _fetch_if_there(name, file):
            return


def _fetch_if_there(name: str, file: str) -> bool:
    """A mirror says 404 without the hub's error header, which the client takes for no network."""
    from huggingface_hub import hf_hub_download
    from huggingface_hub.errors import EntryNotFoundError, HfHubHTTPError

    try:
        hf_hub_download(name, file)
    except EntryNotFoundError as error:
        answer = error if isinstance(error, HfHubHTTPError) else error.__cause__
        if isinstance(answer, HfHubHTTPError) and answer.response.status_code == 404:
            return False
        raise
    return True


def unavailable(name: str, error: Exception) -> EncoderUnavailableError:
    """Say why a model could not be loaded or downloaded."""
    from huggingface_hub import constants

    if isinstance(error, ImportError):
        return missing_package(error)
    cause = (str(error).strip().splitlines() or [type(error).__name__])[0][:200]
    if os.path.isdir(name):
        return EncoderUnavailableError(f"it could not be loaded ({cause}). Check the folder")
    if is_here(name):
        folder = Path(constants.HF_HUB_CACHE, "--".join(["models", *name.split("/")]))
        return EncoderUnavailableError(
            f"it could not be loaded ({cause}). Its download may be broken: delete {folder}, "
            "check the network, and try again"
        )
    return EncoderUnavailableError(
        f"it could not be downloaded ({cause}). Check the name, the network and the free space in "
        f"{constants.HF_HUB_CACHE}, and try again"
    )
