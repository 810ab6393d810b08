"""Choosing how uploaded pictures and texts get their features."""

from collections.abc import Mapping

import streamlit as st

from pll_core.data.dataset import Dataset
from pll_core.features.encoders import onnx_models, pretrained
from pll_core.features.encoders.download import is_here
from pll_core.features.encoders.embed import kinds_to_embed
from pll_core.features.encoders.names import (
    BUILTIN,
    DEFAULTS,
    FACES,
    FULL,
    NONE,
    QUICK,
    EncoderName,
)
from pll_core.runtime.errors import InputError
from pll_core.ui.shell.access import is_shared

_PLAIN = {BUILTIN: "Built-in features (no download)", NONE: "Nothing"}
_TITLES = {
    "image": {QUICK: "Quick: for scenes and objects", FULL: "Full quality: for fine differences"},
    "text": {QUICK: "Quick", FULL: "Full quality"},
}
_HELP = {
    "image": "Full quality sees more pixels, which helps with faces, species or small print, and "
    "takes about six times as long without a GPU.",
    "text": "Quick rounds the model's numbers, which hardly changes the labels.",
}


def choose_all(dataset: Dataset, earlier: Mapping[str, str] | None = None) -> dict[str, str | None]:
    """An encoder for each kind of content that the dataset would get its features from."""
    return {kind: choose(kind, (earlier or {}).get(kind)) for kind in kinds_to_embed(dataset)}


def choose(kind: str, earlier: str | None = None) -> str | None:
    """None is the default model, which falls back to the built-in features.

    Only the machine's owner may type a name, since that makes the server read or fetch things.
    """
    what, shared = "pictures" if kind == "image" else "texts", is_shared()
    if not pretrained.installed():
        st.caption(
            f"The {what} get built-in features. "
            'A pretrained encoder does better: `pip install ".[encoders]"`.'
        )
        return BUILTIN
    titles, default = _TITLES[kind] | _PLAIN, pretrained.default_setting()
    offered = [name for name in titles if name != QUICK or not onnx_models.missing_packages()]
    kept = earlier and _option_of(kind, earlier)
    chosen = st.selectbox(
        f"Describe the {what} with",
        offered,
        offered.index(kept if kept in offered else default),
        format_func=lambda name: titles.get(name, name),
        accept_new_options=not shared,
        help=f"{_HELP[kind]} Both use {DEFAULTS[kind]}, downloaded from Hugging Face once."
        + " You can type another model's name or folder." * (not shared),
        width=420,
    )
    if shared and chosen not in offered:
        raise InputError("A shared server offers only the listed encoders. Choose one of them.")
    return None if chosen == default and kept not in (QUICK, FULL) else chosen


def _option_of(kind: str, stored: str) -> str:
    model, setting = EncoderName.parse(kind, stored)
    return model if model != DEFAULTS[kind] else QUICK if setting == QUICK else FULL


def needs_download(kind: str, name: str | None) -> bool:
    encoder = EncoderName.parse(kind, name or FULL)
    if encoder.model in (*_PLAIN, FACES):
        return False
    return not is_here(encoder.model, encoder.settings_needed(kind))
