"""`pll faces`."""

from argparse import Namespace
from contextlib import suppress

from pll_core.cli.console import ProgressLine, say
from pll_core.features.faces import models
from pll_core.features.faces.detector import face_model
from pll_core.runtime.errors import InputError


def faces(options: Namespace) -> None:
    if models.has_dlib() and models.may_download() and models.lacking_models():
        say(models.OFFER)
        if not (options.yes or _agrees()):
            raise InputError(
                "Nothing was downloaded. Agree with --yes, or set "
                f"{models.FOLDER_SETTING} to a folder that has the models."
            )
        models.download_models(ProgressLine())
    face_model(folder := models.model_folder())
    say(f"Faces can be found. The models are in {folder}.")


def _agrees() -> bool:
    with suppress(EOFError):
        return input("Download them? [y/N] ").strip().casefold() in ("y", "yes")
    return False
