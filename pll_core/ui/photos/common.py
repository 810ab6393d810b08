"""What the views by photo and by person share."""

from pathlib import Path
from typing import Any

import streamlit as st

from pll_core.data.dataset import Dataset
from pll_core.data.outcomes import NONE, NOT_A_FACE
from pll_core.project import boxes
from pll_core.project.face_decisions import summary
from pll_core.project.shared_review import SharedReview
from pll_core.review.admission import Outcome
from pll_core.ui import address
from pll_core.ui.awaited_jobs import is_awaited
from pll_core.ui.review.component import Component, Reply
from pll_core.ui.server.photo_routes import names_address, picture_address
from pll_core.ui.widgets.progress import is_learning, update_message


def component(name: str, *uses: str) -> Component:
    return Component(name, Path(__file__).parent, ("name_field", *uses))


def face_address(dataset: Dataset, row: int) -> str | None:
    return picture_address(dataset.pictures[row]) if dataset.pictures else None


def shared_data(review: SharedReview, run: int) -> dict[str, Any]:
    """What both components are given. `poll` says that more news is to come."""
    history, job = review.store.history(), boxes.repeat_job(review)
    news, busy = update_message(review, run), is_learning(review, run)
    if job and review.store.is_on_older_data(run):
        busy |= (awaited := is_awaited(job))
        news = f"The method could not be run again. {job.problem}" if job.problem else news
        news = "The method is running again, with the changed boxes." if awaited else news
    version = f"{history.last}-{len(history.label_names)}"
    return {
        "outcomes": {"none": NONE, "noFace": NOT_A_FACE},
        "names": names_address(review.store.folder.name, version),
        "news": news,
        "poll": busy,
    }


def follow(review: SharedReview, shown: int, run: int) -> None:
    """Draw the whole page again if `run` has taken the place of the one `shown`."""
    address.put(run=str(run))  # a command may have been sent with the address from before
    if run != shown:
        review.learn_soon(run)
        st.rerun()


def saved(outcome: Outcome) -> Reply:
    return Reply(f"Saved: {summary(outcome.saved)}." * bool(outcome.saved), outcome.warning)


def undone(outcome: Outcome) -> Reply:
    if outcome.saved:
        return Reply(f"Taken back: {summary(outcome.saved)}.")
    return Reply(outcome.warning or "There is nothing of yours to undo here.")
