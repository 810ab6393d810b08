"""Getting a model from the Hugging Face hub, and saying why that failed."""

import os
from pathlib import Path

_WEIGHTS = ("model.safetensors", "model.safetensors.index.json", "pytorch_model.bin")


class EncoderUnavailableError(Exception):
    """The message says why and what to do, as a clause without a full stop."""


def is_here(name: str) -> bool:
    """Whether this is a folder, or a model whose weights were downloaded. Asks no server."""
    if os.path.isdir(name):
        return True
    from huggingface_hub import try_to_load_from_cache

    try:
        return any(isinstance(try_to_load_from_cache(name, file), str) for file in _WEIGHTS)
    except (ValueError, OSError):
        return False


def keep_quiet() -> None:
    """A download is to be only that.

    By default the client reports on its surroundings and fetches a list for doing so, and
    Transformers asks a service to convert weights in an older format, then downloads those too.
    """
    from huggingface_hub import constants

    constants.HF_HUB_DISABLE_TELEMETRY = True
    os.environ["DISABLE_SAFETENSORS_CONVERSION"] = "1"


def _reach_hub(name: str) -> None:
    """Any answer will do. Without one the client would retry for minutes, deaf to Cancel."""
    from huggingface_hub import constants, get_session, hf_hub_url

    get_session().head(hf_hub_url(name, "config.json"), timeout=constants.HF_HUB_ETAG_TIMEOUT)


def unavailable(name: str, error: Exception) -> EncoderUnavailableError:
    from huggingface_hub import constants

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
