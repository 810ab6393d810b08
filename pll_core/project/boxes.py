"""Boxes that reviewers draw on photos. Each is an import of one item, and so can be taken back."""

import threading
import time
from collections.abc import Sequence
from dataclasses import replace

from pll_core.data.boxes import Box, in_shares, same_box
from pll_core.data.dataset import Dataset
from pll_core.data.history import DRAW, REVERT, History, LoggedChange
from pll_core.project import background_jobs, new_import
from pll_core.project.apply_change import apply_change
from pll_core.project.changes import Change, Plan, as_import, planned
from pll_core.project.photo_index import photo_index
from pll_core.project.shared_review import SharedReview
from pll_core.readers.merge.join_imports import join_imports
from pll_core.readers.photos.box_items import drawn_box
from pll_core.runtime.errors import InputError, quoted
from pll_core.runtime.progress import Progress, silent
from pll_core.storage.store import ProjectStore
from pll_core.storage.stored_data import StoredData

_DREW = 'Drew the box "{}"'
_PAUSE_SECONDS = 3  # after the last box, before the method runs again
_drawing = threading.Lock()  # a change must follow the last one


def drawn(history: History, item: str) -> LoggedChange | None:
    """The change in force that drew this item, if one did."""
    summary = _DREW.format(item)
    return next((c for c in history.in_force if (c.kind, c.summary) == (DRAW, summary)), None)


def in_shares_of(dataset: Dataset, photo: str, pixels: Sequence[float]) -> Box:
    if (found := dataset.photo_by_id.get(photo)) is None:
        known = f"Its photos are like {quoted(list(dataset.photo_by_id)[:3])}." * bool(
            dataset.photos
        )
        raise InputError(f'The project has no photo "{photo}". {known}'.strip())
    try:
        x, y, w, h = map(float, pixels)
    except (TypeError, ValueError):
        raise InputError("A box is four numbers: left, top, width and height in pixels.") from None
    if 0 < max(x, y, w, h) <= 1:
        raise InputError("That box is at most one pixel large. Give it in pixels, not in shares.")
    return in_shares((x, y, w, h), found.size)


def plan_box(
    store: ProjectStore, photo: str, box: Sequence[float], *, joined: bool = True
) -> tuple[str, Plan | None]:
    """The item for a box in shares of the photo's size, and no plan if the data has it already.

    Only a `joined` plan has the whole data afterwards, which a run needs.
    """
    history = store.history()
    data = store.data_of(history.version)
    present, new = data.dataset, new_import.storable(drawn_box(data.dataset, photo, box))
    if (item := new.items[0]) in present.positions:
        return item, None
    assert present.boxes is not None
    assert new.boxes is not None
    index = photo_index(present)
    for row in index.rows(index.numbers[photo]):
        if same_box(tuple(present.boxes[row]), tuple(new.boxes[0])):
            raise InputError(f'The photo has a box there already: "{present.items[row]}".')
    added = as_import(new, history)._replace(drawn=True)
    if joined:
        new = join_imports([*data.imports(), added], history.version.labels, data.text_features)
    why = () if added.dataset.has_features.any() else tuple(added.dataset.receipt.notes)
    change = Change(_DREW.format(item), why, new_items=1)
    return item, planned(history.followed_by(DRAW), change, new, added)


def drawing_of(history: History, item: str) -> LoggedChange:
    if (change := drawn(history, item)) is None:
        raise InputError(
            f'"{item}" is no drawn box. A box that came with the data is marked "not a face".'
        )
    return change


def draw(review: SharedReview, run: int, photo: str, box: Sequence[float], by: str) -> str:
    """Store a box at once, and repeat the newest run in the background. Returns the item."""
    _require_present_data(review.store, run)
    with _drawing:
        item, plan = plan_box(review.store, photo, box, joined=False)
        if plan:
            apply_change(review, plan, None, by, silent)
    _repeat_soon(review)
    return item


def erase(review: SharedReview, run: int, item: str, by: str, *, anyones: bool = False) -> None:
    """Take back a drawn box. Unless `anyones`, it must be nobody else's work."""
    store = review.store
    _require_present_data(store, run)
    with _drawing:
        history = store.history()
        if item not in store.data_of(history.version).dataset.positions:
            return
        change = drawing_of(history, item)
        with review.log.lock:
            verdict = review.log.state.verdicts.get(item)
        if not anyones and (others := {change.by, *(verdict.opinions if verdict else ())} - {by}):
            who = ", ".join(sorted(filter(None, others))) or "Someone else"
            raise InputError(f"{who} drew or named that box, so only a lead can remove it.")
        summary = f"Took back change {change.number} ({change.summary})"
        logged = LoggedChange(history.last + 1, "", by, REVERT, summary, change.number)
        store.commit(logged, history.version.labels)
    _repeat_soon(review)


def _require_present_data(store: ProjectStore, run: int) -> None:
    if not is_present_but_for_boxes(store, run):
        raise InputError("This run is on older data. Change boxes in a run on the present data.")


def is_present_but_for_boxes(store: ProjectStore, run: int) -> bool:
    history = store.history()
    boxes = {change.target for change in history.changes if change.kind == DRAW}
    then, now = (
        replace(version, imports=tuple(n for n in version.imports if n not in boxes))
        for version in (store.data(run).version, history.version)
    )
    return then.has_content_of(now)


def data_to_show(store: ProjectStore, run: int) -> StoredData:
    """The run's data, with the boxes that were drawn or taken back since."""
    return store.data() if is_present_but_for_boxes(store, run) else store.data(run)


def with_drawn_boxes(review: SharedReview, run: int) -> int:
    """The run, or its repeat once there is one with the boxes that were drawn since."""
    if (repeat := _repeat_of(review.store, run)) is not None:
        return repeat
    if not ((job := repeat_job(review)) and job.problem):  # as after a restart
        _repeat_soon(review)
    return run


def _repeat_of(store: ProjectStore, run: int) -> int | None:
    """The run that stands for this one, which may be itself; None if there is none yet."""
    if not store.is_on_older_data(run) or not is_present_but_for_boxes(store, run):
        return run
    runs = store.runs
    recipe = next(each.recipe for each in runs if each.id == run)
    return next((r.id for r in runs if not r.older_data and r.recipe == recipe), None)


def repeat_job(review: SharedReview) -> background_jobs.Job | None:
    return background_jobs.find((review.store.folder, "boxes"))


def _repeat_soon(review: SharedReview) -> None:
    """Only the newest run is repeated, since exports take the newest."""
    store = review.store

    def is_due() -> bool:
        return _repeat_of(store, store.runs[0].id) is None

    def work(progress: Progress) -> None:
        while is_due():
            last, until = store.history().last, time.monotonic() + _PAUSE_SECONDS
            while time.monotonic() < until:
                progress(0, "Waiting for a pause")
                time.sleep(0.2)
            if store.history().last == last and is_due():
                review.learn_soon(review.add_run(store.runs[0].recipe, progress))

    if is_due():
        background_jobs.start((store.folder, "boxes"), work)
