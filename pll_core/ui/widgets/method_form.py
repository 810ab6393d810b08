"""Choosing a method and its settings."""

from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from pll_core.data.dataset import Dataset
from pll_core.inference.result import Recipe
from pll_core.methods.base.cost_estimate import Size
from pll_core.methods.base.settings import Setting, settings_of
from pll_core.methods.registry import BASELINES, METHODS
from pll_core.project.apply_change import next_recipe
from pll_core.project.project import Project
from pll_core.readers.prior_table import read_prior
from pll_core.readers.tables.source import Source
from pll_core.ui.widgets import text
from pll_core.ui.widgets.start_run import is_busy, start_run

_BASELINE = "baseline"


def show(project: Project) -> None:
    """Draw the form for a new run, filled in from the project's last one."""
    dataset = project.dataset
    last = next_recipe(project.store, dataset)
    bar = st.container(horizontal=True, vertical_alignment="bottom")
    name = _method(bar, project.folder.name, last.method)
    slot = bar.container(width="content")
    with bar.popover("Settings", icon=":material/tune:"):
        declared = settings_of(METHODS[name])
        earlier = last.settings if name == last.method else {}
        columns = st.columns(3)
        settings = {}
        for number, (key, setting) in enumerate(declared.items()):
            with columns[number % 3]:
                settings[key] = _widget(name, key, setting, earlier.get(key, setting.default))
        seed = columns[len(declared) % 3].number_input(
            "Seed", 0, 2**31, min(last.seed, 2**31), key="seed"
        )
        distinct = dataset.groups is not None and st.checkbox(
            "Items in one group have different labels", last.distinct_groups
        )
        allow_none = offer_none(dataset, last.allow_none)
        upload, keeps_prior = _prior(project.folder.name, last)
    bar.caption(
        METHODS[name].summary
        + (
            ""
            if allow_none and METHODS[name].allows_none
            else _cost_warning(dataset, name, settings)
        )
    )
    if slot.button("Run", type="primary", icon=":material/play_arrow:", disabled=is_busy(project)):
        prior = last.prior if keeps_prior else None
        if upload:
            prior = read_prior(Source.of(upload.name, upload.getvalue()), dataset)
        recipe = Recipe(
            name, settings, seed, last.excluded, distinct, prior, last.label_weights, allow_none
        )
        start_run(project, recipe)


def offer_none(dataset: Dataset, value: bool) -> bool:
    return not dataset.rests_on_votes and st.checkbox(
        "An item may be none of its candidates",
        value,
        help="Such as a face that its caption does not name. Only the automatic method can say so.",
    )


def _prior(project: str, last: Recipe) -> tuple[Any, bool]:
    """Ask for a new prior's file, and whether to keep the last run's."""
    upload = st.file_uploader(
        "Prior: another model's probabilities",
        help="A table with the items' ids and a column for each label. "
        "The automatic method learns how far to trust it.",
        key=f"prior-{project}",
    )
    return upload, bool(last.prior and not upload and st.checkbox("Keep the last prior", True))


def _method(bar: DeltaGenerator, project: str, last: str) -> str:
    """Ask for the method. Baselines have a second list, so that the first stays short."""
    main = [*(name for name in METHODS if name not in BASELINES), _BASELINE]
    titles = {name: method.title for name, method in METHODS.items()}
    titles[_BASELINE] = "A published baseline"
    common: dict[str, Any] = {"format_func": titles.__getitem__, "width": 250}
    index = main.index(_BASELINE if last in BASELINES else last)
    name = bar.selectbox("Method", main, index, key=f"method-{project}", **common)
    if name != _BASELINE:
        return name
    index = BASELINES.index(last) if last in BASELINES else 0
    return bar.selectbox("Baseline", BASELINES, index, key=f"baseline-{project}", **common)


def _cost_warning(dataset: Dataset, name: str, settings: dict[str, Any]) -> str:
    """A sentence on the estimated cost if the run would be long or too large, or else ""."""
    width = 0 if dataset.features is None else dataset.features.shape[1]
    answers = 0 if dataset.answers is None else len(dataset.answers)
    size = Size(len(dataset.items), width, len(dataset.labels), answers, len(dataset.annotators))
    cost = METHODS[name](**settings).estimate_cost(size)
    return f" **Here it needs about {cost}.**" * (cost.seconds > 120 or not cost.feasible)


def _widget(method: str, key: str, setting: Setting, value: Any) -> Any:
    title = text.in_words(key)
    paper = "" if setting.paper is None else f" As in the paper: {setting.paper}."
    common: dict[str, Any] = {"help": setting.help + paper, "key": f"{method}-{key}"}
    if setting.choices:
        return st.selectbox(title, setting.choices, setting.choices.index(value), **common)
    if isinstance(value, bool):
        return st.checkbox(title, value, **common)
    if isinstance(value, int):
        return st.number_input(title, int(setting.low), int(setting.high), value, **common)
    step = abs(setting.default) / 10 or 0.1
    return st.number_input(
        title, float(setting.low), float(setting.high), value, step, "%g", **common
    )
