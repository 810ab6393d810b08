"""The kinds of control that a slide can have, and how each reads its value from an address."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import streamlit as st

from pll_core.lessons.toy import P, R, with_random_labels


@dataclass(frozen=True)
class Control(ABC):
    """`name` is its parameter in the address."""

    name: str
    label: str
    help: str
    default: Any

    @abstractmethod
    def parse(self, text: str) -> Any:
        """The value that `text` stands for. Raises `ValueError` if the control cannot take it."""

    @abstractmethod
    def widget(self, **tied: Any) -> Any: ...

    def read(self, text: str | None) -> Any:
        try:
            return self.parse(text or "")
        except ValueError:
            return self.default

    def written(self, value: Any) -> str | None:
        if value == self.default:
            return None
        return f"{value:g}" if isinstance(value, float) else str(value).lower()

    def in_words(self, value: Any) -> str:
        return f"{value:g}"


@dataclass(frozen=True)
class Share(Control):
    step: float = 0.05

    def parse(self, text: str) -> float:
        if not 0 <= float(text) <= 1:
            raise ValueError(text)
        return round(float(text), 2)

    def widget(self, **tied: Any) -> float:
        return round(st.slider(self.label, 0.0, 1.0, step=self.step, format="percent", **tied), 2)

    def in_words(self, value: float) -> str:
        return f"{value:.0%}"


@dataclass(frozen=True)
class Count(Control):
    values: range

    def parse(self, text: str) -> int:
        return self.values[self.values.index(int(text))]

    def widget(self, **tied: Any) -> int:
        return st.slider(self.label, self.values[0], self.values[-1], step=self.values.step, **tied)


@dataclass(frozen=True)
class Among(Control):
    values: Sequence[float]

    def parse(self, text: str) -> float:
        return self.values[self.values.index(float(text))]

    def widget(self, **tied: Any) -> float:
        return st.select_slider(self.label, self.values, format_func="{:g}".format, **tied)


@dataclass(frozen=True)
class OneOf(Control):
    values: Sequence[str]

    def parse(self, text: str) -> str:
        return self.values[self.values.index(text)]

    def widget(self, **tied: Any) -> str:
        return st.radio(self.label, self.values, horizontal=True, **tied)

    def in_words(self, value: str) -> str:
        return value


class Switch(Control):
    def parse(self, text: str) -> bool:
        return bool(("false", "true").index(text.lower()))

    def widget(self, **tied: Any) -> bool:
        return st.toggle(self.label, **tied)

    def in_words(self, value: bool) -> str:
        return "on" if value else "off"


REVEAL = Switch("reveal", "Reveal", "Shows the answer. No method ever sees the true labels.", False)
AMBIGUOUS = Share("p", "Ambiguous items (p)", "The share of items that get false labels.", P)
FALSE_LABELS = Count(
    "r", "False labels each (r)", "How many an ambiguous item gets.", R, range(1, 4)
)
ITEM = Count(
    "item",
    "Item",
    "The ambiguous items, from left to right.",
    12,
    range(1, len(with_random_labels(P, R, 1).ambiguous) + 1),
)
