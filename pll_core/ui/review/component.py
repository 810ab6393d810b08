"""What the card and the grid share: carrying out and answering the browser's commands."""

import zlib
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeAlias

import streamlit as st

from pll_core.data.dataset import Dataset
from pll_core.figures.base import data_url
from pll_core.figures.plot_text import shortened
from pll_core.inference.result import Result
from pll_core.review import examples
from pll_core.review.admission import Seen
from pll_core.runtime.errors import InputError
from pll_core.ui.widgets import in_photo, item

Command: TypeAlias = dict[str, Any]
_HERE = Path(__file__).parent


@dataclass(frozen=True)
class Reply:
    """What the page says after a command: what it did, and what it could not do."""

    said: str = ""
    error: str = ""


def _source(suffix: str, *files: Path) -> str:
    found = filter(Path.exists, (file.with_suffix(suffix) for file in files))
    return "\n".join(file.read_text(encoding="utf-8") for file in found)


class Component:
    """A component made of the script and the style sheet of this name, after those that it `uses`.

    The shared ones of this folder come first.
    """

    def __init__(self, name: str, folder: Path = _HERE, uses: tuple[str, ...] = ()) -> None:
        self._name, own = name, [folder / each for each in (*uses, name)]
        self._mount = st.components.v2.component(
            name,
            js=_source(".js", _HERE / "elements", _HERE / "channel", *own),
            css=_source(".css", _HERE / "elements", *own),
        )

    def show(
        self,
        scope: tuple[object, ...],
        dataset: Dataset,
        data: dict[str, Any],
        carry_out: Callable[[Command], Reply | None],
    ) -> None:
        """Draw it. `carry_out` runs a command, and returns None to leave the last reply standing.

        `scope` has all that decides where a command is recorded. A new scope is a new component,
        so that a command which is still being sent cannot land in another.
        """
        key = f"{self._name}-{zlib.crc32(repr(scope).encode())}"
        state, reply_key = st.session_state, f"{key}-reply"
        if key not in state or reply_key not in state:
            state[reply_key] = {"ack": "", **vars(Reply())}

        def on_command() -> None:
            command = state.get(key, {}).get("command")  # a poll may outlive its component
            if not command or command["token"] == state[reply_key]["ack"]:
                return
            reply: dict[str, Any] = {"ack": command["token"], "large": None}
            try:
                if command["action"] == "enlarge":
                    reply["large"] = _large(dataset, command["item"])
                elif said := carry_out(command):
                    reply |= vars(said)
            except InputError as problem:
                reply |= vars(Reply(error=f"Not saved. {problem}"))
            state[reply_key] |= reply

        self._mount(key=key, data=data | state[reply_key], on_command_change=on_command)


def seen_in(command: Command) -> Seen:
    return Seen(*map(int, command["seen"]))


def shown(dataset: Dataset, row: int, side: int, characters: int) -> dict[str, Any]:
    """An item as the scripts draw it, with its picture and text cut down to these sizes."""
    return {
        "item": dataset.items[row],
        "picture": item.picture_url(dataset.pictures[row], side) if dataset.pictures else None,
        "text": shortened(dataset.texts[row], characters) if dataset.texts else "",
    }


def examples_of(result: Result, label: int, other_than: int = -1) -> list[dict[str, Any]]:
    rows = examples.sure_examples(result, label, other_than)
    return [shown(result.dataset, row, 128, 200) for row in rows]


def _large(dataset: Dataset, name: str) -> dict[str, Any] | None:
    if (row := dataset.positions.get(name)) is None:
        return None
    return {
        "item": name,
        "picture": data_url(dataset.pictures[row], item.LARGE) if dataset.pictures else None,
        "photo": in_photo.outlined_url(dataset, row, item.LARGE),
        "text": in_photo.words_of(dataset, row),
    }
