"""The state of the labels, and their audited accuracy."""

import numpy as np
import streamlit as st

from pll_core.inference.result import Result
from pll_core.project.project import Project
from pll_core.runtime.array_types import Indices
from pll_core.runtime.cache import cached_per_owner
from pll_core.ui.disambiguate.results import mean_confidence, run_notes
from pll_core.ui.routes import page_named
from pll_core.ui.widgets import charts, text


def headline(result: Result) -> None:
    text.figures(_figures(result))
    text.notes(run_notes(result))


@cached_per_owner
def _figures(result: Result) -> dict[str, str]:
    settled = result.dataset.fixed >= 0
    unsettled = np.logical_or.reduce([settled, *result.review_flags.values()]) & ~settled
    nameless = result.dataset.is_outcome(result.fit.labels) & ~settled & ~unsettled
    return {
        "Labelled by the model": f"{(result.named & ~settled & ~unsettled).sum():,}",
        **({"Left without a label": f"{nameless.sum():,}"} if nameless.any() else {}),
        "Settled by people": f"{settled.sum():,}",
        "Cannot tell or disputed": f"{unsettled.sum():,}",
        **mean_confidence(result),
    }


@cached_per_owner
def _label_totals(result: Result) -> Indices:
    return np.bincount(result.fit.labels[result.named], minlength=len(result.dataset.labels))


def label_totals(result: Result) -> None:
    st.subheader("Items with each label")
    charts.draw(charts.items_per_label(result.dataset.labels, _label_totals(result)))


def quality(project: Project, run: int) -> None:
    st.subheader("Accuracy")
    if (found := project.review.latest_estimate()) is None:
        st.write(
            "Not measured yet. Confidences are the model's own estimates until an audit "
            "checks them."
        )
    else:
        audit, estimate = found
        early = audit.too_early(estimate)
        st.metric("Audited accuracy", "Too early to say" if early else f"{estimate.accuracy:.1%}")
        unsure = f" {estimate.unsure} could not be told, which widens the interval."
        unsure = unsure if estimate.unsure else ""
        st.write(
            f"95% interval: **{estimate.low:.1%} to {estimate.high:.1%}**, from "
            f"{estimate.judged + estimate.unsure} of the {len(audit.sample)} items drawn.{unsure}"
        )
        st.caption(f"{audit.scope(run)} Reviews from the queue or the grid do not enter it.")
    if (going := project.review.open_audit(run)) and (not found or found[0].id != going.id):
        st.caption(f"A new audit of {len(going.sample):,} items is under way, and not counted yet.")
    st.page_link(
        page_named("review"),
        label="Go to the audit",
        icon=":material/arrow_forward:",
        query_params={"view": "Audit"},
    )
