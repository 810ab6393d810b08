"""One item's numbers for each label: the run's own, and the two papers'."""

from collections.abc import Sequence

import numpy as np

from pll_core.data.dataset import Dataset
from pll_core.methods.registry import METHODS
from pll_core.project.paper_views import PaperView
from pll_core.runtime.array_types import Indices, Vector
from pll_core.runtime.errors import counted
from pll_core.ui.explain import bars
from pll_core.ui.explain.frame import ShownRun, section
from pll_core.ui.explain.papers import source_of
from pll_core.ui.widgets import item, text
from pll_core.ui.widgets.theme import label_colour

_MAX_ROWS = 12
_RECOVERED_ROWS = 7
_PROBABILITY = "The estimated chance that the label is the true one, all evidence counted."
_IMPACT = (
    "The PLL-IF paper's ‖Δw‖₁: how far the model would move if the label it holds were removed, "
    "or swapped for this one. A poor candidate moves it most."
)


def contenders(runs: list[ShownRun], row: int) -> Indices:
    """The candidates and any other likely label: each run's choice first, then the likeliest."""
    names = runs[0].result.dataset.labels
    worth, chance = np.zeros(len(names), dtype=bool), np.zeros(len(names))
    for shown in runs:
        result, own = shown.result, shown.result.dataset.labels
        worth |= _by_name(item.worth_showing(result, row).astype(float), own, names) > 0
        chance += np.nan_to_num(_by_name(result.distributions[row], own, names))
        chance += 2 * np.array([name == result.outcomes[row] for name in names])
    order = np.argsort(-chance, kind="stable")
    return order[worth[order]]


def _by_name(values: Vector, own: Sequence[str], names: Sequence[str]) -> Vector:
    """Reorder `values` from the labels `own` to `names`, with NaN for any that `own` lacks."""
    found = dict(zip(own, values.tolist(), strict=True))
    return np.array([found.get(name, np.nan) for name in names])


def _chips(dataset: Dataset, row: int, labels: Indices) -> list[str]:
    return [
        text.chip(dataset.labels[label], label)
        + ("" if expected else "<small>not a candidate</small>")
        for label, expected in zip(
            labels, dataset.candidate_rows[row, labels] | dataset.is_outcome(labels), strict=True
        )
    ]


def scores(runs: list[ShownRun], row: int, impacts: PaperView | None) -> None:
    dataset, every = runs[0].result.dataset, contenders(runs, row)
    labels = every[:_MAX_ROWS]
    names = [dataset.labels[label] for label in labels]
    chances: list[bars.Column] = []
    influences = []
    for shown in runs:
        result, method = shown.result, METHODS[shown.run.recipe.method]
        source = shown.title if len(runs) > 1 else "This run"
        values = _by_name(result.distributions[row], result.dataset.labels, names)
        meaning = _PROBABILITY * (not chances)
        chances.append(bars.Column("Probability", values, meaning, source, bars.share, (0, 1)))
        if shown.fitted.influence[row].any():
            title = "Leave-one-out score" if method.leaves_one_out else "Influence score"
            values = _by_name(shown.fitted.influence[row], shown.fitted.dataset.labels, names)
            influences.append(bars.Column(title, values, method.influence_meaning, source))
    columns = chances + influences
    if impacts and impacts.values[row].any():
        columns += _paper_columns(runs, row, labels, impacts)
    section("The evidence for each label")
    colours = list(map(label_colour, np.where(dataset.is_outcome(labels), -1, labels)))
    bars.table("Label", _chips(dataset, row, labels), colours, columns)
    if len(every) > len(labels):
        text.faint(f"{counted(len(every) - len(labels), 'less likely label')} not shown.")


def _paper_columns(
    runs: list[ShownRun], row: int, labels: Indices, impacts: PaperView
) -> list[bars.Column]:
    """PLL-IF's label impact column, and its leave-one-out scores if no shown run has any."""
    dataset, source = runs[0].result.dataset, source_of(impacts, runs)
    names = [dataset.labels[label] for label in labels]
    values = _by_name(impacts.values[row], impacts.names, names)
    values[(values == 0) & ~dataset.candidate_rows[row, labels]] = np.nan
    form = bars.decimal_form(values, signed=False)
    columns = [bars.Column("Label impact", values, _IMPACT, source, form)]
    if not any(shown.fitted.method.leaves_one_out for shown in runs):
        values = _by_name(impacts.influence[row], impacts.names, names)
        meaning = METHODS[impacts.method].influence_meaning
        columns.insert(0, bars.Column("Leave-one-out score", values, meaning, source))
    return columns


def generalized(runs: list[ShownRun], row: int, recovered: PaperView) -> None:
    """Draw PL-LE's degrees for one item: the positive ones, then the highest of the rest."""
    dataset, values = runs[0].result.dataset, recovered.values[row]
    if not values.any():
        text.faint("PL-LE recovers a distribution only for items that have a candidate.")
        return
    order = np.argsort(-values, kind="stable")
    above, below = order[values[order] > 0][:_MAX_ROWS], order[values[order] <= 0]
    labels = np.r_[above, below[: max(_RECOVERED_ROWS - len(above), 3)]]
    chips = [text.chip(recovered.names[label], label) for label in labels]
    column = bars.Column("Degree", values[labels], source=source_of(recovered, runs))
    bars.table("Label", chips, [label_colour(label) for label in labels], [column])
    rest = np.delete(values, labels)
    if len(rest):
        form = bars.decimal_form(values)
        span = f"{form(rest.min())} to {form(rest.max())}"
        text.faint(f"{counted(len(rest), 'other label')}: from {span}.")
    elif dataset.candidate_rows[row].all():
        text.faint("Every label is a candidate of this item, so none is below zero.")
