"""What the figures share: the check of their first argument, their look, and inline pictures."""

import base64

import plotly.graph_objects as go
from PIL import Image

from pll_core.data.pictures import Picture, UnreadablePictureError, decode, encode
from pll_core.inference.result import Result
from pll_core.runtime.errors import InputError

INK, FAINT, RULE = "#1d2a2e", "#66757a", "#c9cec9"


def require_result(result: object, function: str) -> None:
    if not isinstance(result, Result):
        raise InputError(
            f"{function} takes a Result, not a {type(result).__name__}. "
            "Give it what disambiguate returns."
        )


def blank_figure() -> go.Figure:
    """Dark text on white, whichever template the notebook has chosen."""
    return go.Figure(
        layout={
            "template": "none",
            "paper_bgcolor": "white",
            "plot_bgcolor": "white",
            "font": {"family": "system-ui, sans-serif", "size": 13, "color": INK},
            "hoverlabel": {"align": "left", "bgcolor": "white", "font": {"color": INK}},
        }
    )


def data_url(picture: Picture | None, max_side: int, enlarge_to: int = 96) -> str | None:
    """The picture as a data URL, with tiny ones enlarged; None if it is missing or unreadable."""
    if picture is None:
        return None
    try:
        image = decode(picture.read(), max_side)
    except UnreadablePictureError:
        return None
    if max(image.size) < 32:  # a browser would blur so few pixels beyond reading
        scale = enlarge_to // max(image.size)
        image = image.resize((image.width * scale, image.height * scale), Image.Resampling.NEAREST)
    return image_url(image)


def image_url(image: Image.Image) -> str:
    content = encode(image)
    kind = "png" if content.startswith(b"\x89PNG") else "jpeg"
    return f"data:image/{kind};base64,{base64.b64encode(content).decode()}"
