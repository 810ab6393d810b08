"""An encoder's name: a model, and after "@" how it is run.

A project stores the name, so one name must always give the same vectors.
"""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

KINDS = ("image", "text")
DEFAULTS = {"image": "facebook/dinov2-small", "text": "sentence-transformers/all-MiniLM-L6-v2"}
BUILTIN, NONE = "builtin", "none"
FACES = "dlib-faces"
FULL, QUICK = "full", "quick"
RELEASE_0_1 = "0.1"  # as that release did it, for the projects that it made


class EncoderName(NamedTuple):
    """`model` is a hub name, an absolute folder, "builtin" or "none"."""

    model: str
    setting: str = FULL

    @classmethod
    def parse(cls, kind: str, name: str) -> "EncoderName":
        """Read `MODEL` or `MODEL@SETTING`. "quick" and "full" alone mean the default model."""
        if name in (QUICK, FULL):
            return cls(DEFAULTS[kind], name)
        model, _, setting = name.rpartition("@")
        if not model or setting not in (FULL, QUICK, RELEASE_0_1):
            model, setting = name, FULL
        if model in (BUILTIN, NONE, FACES):
            old = (kind, model, setting) == ("image", BUILTIN, RELEASE_0_1)
            return cls(model, setting if old else FULL)
        return cls(str(Path(model).resolve()) if os.path.isdir(model) else model, setting)

    def settings_needed(self, kind: str) -> str:
        """The kind of settings files that must be on disk. Release 0.1 fetched none of its own."""
        return "" if self.setting == RELEASE_0_1 else kind

    def __str__(self) -> str:
        return self.model if self.setting == FULL else f"{self.model}@{self.setting}"


def agrees_with(kind: str, asked: str, stored: str) -> bool:
    """Whether a project's encoder is the one asked for. A model alone leaves the setting open."""
    ours, theirs = EncoderName.parse(kind, asked), EncoderName.parse(kind, stored)
    if asked == FULL or asked.endswith(f"@{FULL}"):
        return ours.model == theirs.model and theirs.setting != QUICK
    return ours.model == theirs.model and ours.setting in (FULL, theirs.setting)


def keeping_setting(kind: str, asked: str | None, stored: Mapping[str, str]) -> str | None:
    """The encoder for data that replaces a project's. The default model keeps its setting there."""
    own = stored.get(kind)
    is_default = own is not None and EncoderName.parse(kind, own).model == DEFAULTS[kind]
    return own if asked is None and is_default else asked


def from_release_0_1(encoders: Mapping[str, str]) -> dict[str, str]:
    """Today's names for the encoders that release 0.1 stored. Built-in text features are alike."""
    return {
        kind: name if (kind, name) == ("text", BUILTIN) else f"{name}@{RELEASE_0_1}"
        for kind, name in encoders.items()
    }
