"""The public `Project`."""

import os
import warnings
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from pll_core.analysis.label_totals import label_totals
from pll_core.analysis.similar_labels import Suggestion, similar_labels
from pll_core.data.dataset import Dataset
from pll_core.data.labels import new_label_warning
from pll_core.data.outcomes import OUTCOMES
from pll_core.features.encoders.embed import KINDS, NONE
from pll_core.inference.label_weights import changed_weights
from pll_core.inference.pipeline import annotator_names, with_task
from pll_core.inference.result import Recipe, Result
from pll_core.project import boxes, changes, downloads, prediction
from pll_core.project.apply_change import create_store, make_change, next_recipe
from pll_core.project.bulk_decisions import as_label, decide_items, name_of
from pll_core.project.changes import Change, Plan
from pll_core.project.export_request import Request
from pll_core.project.plan_addition import plan_add
from pll_core.project.selector import Selector
from pll_core.project.shared_review import OLDER_DATA, SharedReview
from pll_core.readers.load import read
from pll_core.readers.prior_table import read_prior
from pll_core.readers.tables.inputs import Inputs
from pll_core.runtime.errors import InputError
from pll_core.runtime.html_summary import html_summary
from pll_core.runtime.progress import Progress, part, silent
from pll_core.storage.store import ProjectStore

_READING = (
    "items", "question", "truth", "gold", "layout", "columns", "label_separator",
    "missing", "header", "transpose", "sheet", "faces", "boxes", "names", "name_tagger",
)  # fmt: skip


class Project:
    """A folder that keeps data, runs and decisions. The app and `pll` use the same folders.

    Get one from `Project.create` or `Project.open`. Every change is on disk when its method
    returns, so there is nothing to save or close. Every method raises `InputError` for what it
    cannot do, and then changes nothing.

    Attributes
    ----------
    folder : pathlib.Path
    name : str
    dataset : Dataset
        All the data that was added, under the labels' present names.
    labels : pandas.DataFrame
        Each label with its numbers of items, votes and decisions. Names from captions also have
        their number of photos, the ways in which they are written, and a caption.
    runs : pandas.DataFrame
        Each run's number, time, method and excluded annotators, and whether it is on older data.
    history : pandas.DataFrame
        Each change to the data, with its number, time, author and summary, and whether it is
        in force.

    Examples
    --------
    >>> votes = pd.read_csv("sample_data/digits/votes.csv")
    >>> project = pll_core.Project.create("digits", pll_core.load(votes[:1200]))
    >>> project.run("dawid-skene", exclude=["sim-12"])
    <Result of dawid-skene: 400 items>
    >>> project.add(votes[1200:]).summary
    '300 new answers, 100 new items'
    >>> project.decide({"digit-001": "7"}, reviewer="me")
    >>> project.to_frame().loc[0, ["label", "decided_by"]].tolist()
    ['7', 'me']
    """

    def __init__(self, store: ProjectStore) -> None:
        self.folder, self.store, self.review = store.folder, store, SharedReview(store)

    @classmethod
    def create(
        cls,
        folder: str | os.PathLike[str],
        dataset: Dataset,
        *,
        name: str | None = None,
        by: str = "",
        progress: Progress = silent,
    ) -> "Project":
        """Make a project from a dataset.

        Parameters
        ----------
        folder : path
            A new or empty folder.
        dataset : Dataset
            As `load` returns it. Its pictures are copied.
        name : str, optional
            What the app calls it; by default the folder's name.
        by : str, optional
            Who is named in the `history`.
        progress : callable, optional
            Called with the share done and a description.

        Returns
        -------
        Project

        Examples
        --------
        >>> pll_core.Project.create("points", pll_core.load("sample_data/points/candidates.csv"))
        <Project "points": 180 items, 0 runs>
        """
        return cls(create_store(Path(folder).expanduser(), name, dataset, None, by, progress))

    @classmethod
    def open(cls, folder: str | os.PathLike[str]) -> "Project":
        """Open a project that this or an earlier version made.

        Parameters
        ----------
        folder : path

        Returns
        -------
        Project

        Examples
        --------
        >>> pll_core.Project.open(project.folder).name
        'job'
        """
        return cls(ProjectStore.open(Path(folder).expanduser()))

    def __repr__(self) -> str:
        runs = len(self.store.runs)
        size = len(self.dataset.items)
        return f'<Project "{self.name}": {size:,} items, {runs} run{"s" * (runs != 1)}>'

    def _repr_html_(self) -> str:
        facts, notes = {"Folder": str(self.folder), **self.dataset.facts()}, []
        facts["Reviewed items"] = f"{len(self.review.settled()):,}"
        facts["Last change"] = self.store.history().changes[-1].summary
        facts["Runs"] = str(len(runs := self.store.runs))
        if runs:
            result = self.result()
            facts, notes = facts | result.facts(), result.notes
        return html_summary(f"Project {self.name}", facts, notes)

    @property
    def name(self) -> str:
        return self.store.name

    @property
    def dataset(self) -> Dataset:
        return self.store.data().dataset

    @property
    def runs(self) -> pd.DataFrame:
        rows = [
            (run.id, run.created, run.recipe.method, list(run.recipe.excluded), run.older_data)
            for run in reversed(self.store.runs)
        ]
        return pd.DataFrame(rows, columns=["run", "time", "method", "excluded", "older_data"])

    @property
    def labels(self) -> pd.DataFrame:
        return label_totals(self.dataset.with_reviewed(self.review.settled()))

    @property
    def history(self) -> pd.DataFrame:
        history = self.store.history()
        rows = [(c.number, c.time, c.by, c.summary, c in history.in_force) for c in history.changes]
        return pd.DataFrame(rows, columns=["change", "time", "by", "summary", "in_force"])

    def add(
        self,
        *inputs: Any,
        anonymous: str | None = None,
        again: bool = False,
        dry_run: bool = False,
        run: bool = True,
        by: str = "",
        progress: Progress = silent,
        **reading: Any,
    ) -> Change:
        """Add answers, items, features or known labels.

        A person's later answer on an item replaces their earlier one. The same data twice changes
        nothing, and `revert` takes an addition back. Decisions and earlier runs stay.

        Parameters
        ----------
        *inputs : path, DataFrame or array, or one Dataset
            Annotations, as for `load`. There may be none.
        anonymous : {"add", "replace"}, optional
            Whether votes without an annotator add to an item's earlier ones or replace them. It is
            needed only if they include all those of an earlier addition.
        again : bool
            Apply data that was added before, so that it replaces the values which came since.
        dry_run : bool
            Only say what would change.
        run : bool
            Repeat the last run on the new data, with its method, settings and exclusions.
        by, progress
            As for `create`.
        **reading
            The keywords of `load`, such as `items`, `gold` and `columns`.

        Returns
        -------
        Change

        Examples
        --------
        >>> more = pd.DataFrame({"item": ["new"], "annotator": ["sim-01"], "label": ["3"]})
        >>> project.add(more, dry_run=True).summary
        '1 new answer, 1 new item'
        """
        new, encoders = _given(inputs, reading, self.dataset, part(progress, 0, 0.25))
        first_half = part(progress, 0.25, 0.5)
        plan = plan_add(
            self.store,
            new,
            encoders,
            anonymous,
            again=again,
            embed=not dry_run,
            progress=first_half,
        )
        return self._apply(plan, dry_run, run, by, part(progress, 0.5, 1))

    def replace(
        self,
        *inputs: Any,
        dry_run: bool = False,
        run: bool = True,
        by: str = "",
        progress: Progress = silent,
        **reading: Any,
    ) -> Change:
        """Replace all the data. Decisions stay with their item ids, and `revert` takes it back.

        Parameters
        ----------
        *inputs, dry_run, run, by, progress, **reading
            As for `add`.

        Returns
        -------
        Change
            Its notes say what the data loses.

        Examples
        --------
        >>> votes = pd.read_csv("sample_data/digits/votes.csv")
        >>> project.replace(votes[:1200], dry_run=True).notes
        ('The data loses 300 answers, 100 items.',)
        """
        new, encoders = _given(inputs, reading, None, part(progress, 0, 0.25))
        decided, first_half = self.review.settled(), part(progress, 0.25, 0.5)
        plan = changes.plan_replace(
            self.store, new, decided, encoders, embed=not dry_run, progress=first_half
        )
        return self._apply(plan, dry_run, run, by, part(progress, 0.5, 1))

    def merge_labels(
        self,
        names: Mapping[Any, Any],
        *,
        run: bool = True,
        by: str = "",
        progress: Progress = silent,
    ) -> Change:
        """Merge labels into others, or rename them, in the answers and decisions alike.

        Data that is added later may still use the old names. `revert` takes it back.

        Parameters
        ----------
        names : dict
            Old name to new name. It is a merge if a label has the new name, and else a rename.
        run, by, progress
            As for `add`. A rename needs no new run.

        Returns
        -------
        Change

        Examples
        --------
        >>> project.merge_labels({"7": "1", "0": "zero"}).summary
        'Merged "7" into "1", renamed "0" to "zero"'
        """
        wanted = {name_of(old): as_label(name_of(new), ()) for old, new in names.items()}
        if blank := [old for old, new in wanted.items() if not new]:
            raise InputError(f'The new name for "{blank[0]}" is empty. Give it one.')
        plan = changes.plan_label_edits(self.store, wanted, self._decided_labels())
        return self._apply(plan, False, run, by, progress)

    def strike_out_labels(
        self, names: Any, *, run: bool = True, by: str = "", progress: Progress = silent
    ) -> Change:
        """Take labels out of all candidate sets and votes, also in data that is added later.

        Items keep such a label where it was decided or is gold. `revert` takes it back.

        Parameters
        ----------
        names : str or list of str
        run, by, progress
            As for `add`.

        Returns
        -------
        Change

        Examples
        --------
        >>> project.strike_out_labels(["7", "0"]).summary
        'Struck out "7", "0"'
        """
        several = isinstance(names, Iterable) and not isinstance(names, str)
        wanted = [name_of(name) for name in (names if several else [names])]
        decided, settled = self._decided_labels(), self.review.settled()
        plan = changes.plan_strikes(self.store, wanted, decided, settled)
        return self._apply(plan, False, run, by, progress)

    def _decided_labels(self) -> list[str]:
        with self.review.log.lock:
            verdicts = self.review.log.state.verdicts.values()
            return sorted({label for each in verdicts for label in each.opinions.values() if label})

    def similar_labels(self) -> pd.DataFrame:
        """Find pairs of labels that are probably one.

        Returns
        -------
        pandas.DataFrame
            The columns `label`, `into` and `reason`. The pairs are near-equal spellings, or labels
            that different annotators use for the same items.

        Examples
        --------
        >>> _ = project.add(pd.DataFrame({"item": ["new"], "annotator": ["w"], "label": ["3.0"]}))
        >>> project.similar_labels()[["label", "into"]].values.tolist()
        [['3.0', '3']]
        """
        dataset = self.dataset.with_reviewed(self.review.settled())
        return pd.DataFrame(similar_labels(dataset), columns=Suggestion._fields)

    def revert(
        self,
        change: int | Change | None = None,
        *,
        dry_run: bool = False,
        run: bool = True,
        by: str = "",
        progress: Progress = silent,
    ) -> Change:
        """Take back an addition, a replacement or an edit of the labels. Later changes stay.

        Parameters
        ----------
        change : int or Change, optional
            Its number in the `history`; by default the last one in force.
        dry_run, run, by, progress
            As for `add`.

        Returns
        -------
        Change

        Examples
        --------
        >>> _ = project.merge_labels({"7": "1"})
        >>> project.revert().summary
        'Took back change 2 (Merged "7" into "1")'
        """
        if isinstance(change, Change) and (change := change.number) is None:
            raise InputError("That change stored nothing, so there is nothing to take back.")
        plan = changes.plan_revert(self.store, change, self.review.settled())
        return self._apply(plan, dry_run, run, by, progress)

    def add_box(
        self,
        photo: str,
        box: Sequence[float],
        *,
        run: bool = True,
        by: str = "",
        progress: Progress = silent,
    ) -> str:
        """Add a box that was missed on one of the project's photos. It becomes an item.

        Parameters
        ----------
        photo : str
            As in the column `photo` of the exports.
        box : four numbers
            Its left and top edges, width and height, in pixels of the upright photo.
        run, by, progress
            As for `add`.

        Returns
        -------
        str
            The item's id, by which `decide` names it.

        Examples
        --------
        >>> files = "sample_data/scenes/{}".format
        >>> faces = pll_core.load(files("captions.csv"), items=files("photos.zip"),
        ...     boxes=files("boxes.csv"), names=files("names.txt"), image_encoder="builtin")
        >>> album = pll_core.Project.create("album", faces)
        >>> album.add_box("scene-04.jpg", (126, 120, 114, 114))
        'scene-04.jpg#126_120_114x114'
        """
        item, plan = boxes.plan_box(self.store, photo, boxes.in_shares_of(self.dataset, photo, box))
        if plan:
            for note in self._apply(plan, False, run, by, progress).notes:
                if not note.startswith(changes.RELABELLED):
                    warnings.warn(note, stacklevel=2)
        return item

    def remove_box(
        self, item: str, *, run: bool = True, by: str = "", progress: Progress = silent
    ) -> Change:
        """Take back a box that `add_box` added, or that a reviewer drew in the app.

        Parameters
        ----------
        item : str
        run, by, progress
            As for `add`.

        Returns
        -------
        Change

        Examples
        --------
        >>> files = "sample_data/scenes/{}".format
        >>> faces = pll_core.load(files("captions.csv"), items=files("photos.zip"),
        ...     boxes=files("boxes.csv"), names=files("names.txt"), image_encoder="builtin")
        >>> album = pll_core.Project.create("album", faces)
        >>> album.remove_box(album.add_box("scene-04.jpg", (126, 120, 114, 114))).summary
        'Took back change 2 (Drew the box "scene-04.jpg#126_120_114x114")'
        """
        change = boxes.drawing_of(self.store.history(), item)
        return self.revert(change.number, run=run, by=by, progress=progress)

    def _apply(self, plan: Plan, dry_run: bool, run: bool, by: str, progress: Progress) -> Change:
        if dry_run or plan.logged is None:
            return plan.change
        return make_change(self.review, plan, by, progress, run=run)

    def run(
        self,
        method: str | None = None,
        *,
        seed: int | None = None,
        exclude: Iterable[str] | None = None,
        distinct_groups: bool | None = None,
        allow_none: bool | None = None,
        prior: Any = None,
        label_weights: Mapping[Any, float] | None = None,
        progress: Progress = silent,
        **settings: Any,
    ) -> Result:
        """Run a method on the present data, with the reviewed items held fixed, and keep the run.

        Parameters
        ----------
        method, seed, exclude, distinct_groups, allow_none, prior, label_weights, **settings
            As for `disambiguate`. Whatever is left out stays as in the last run; the settings
            only if the method does. ``exclude=[]`` brings everyone back, ``prior=False`` drops
            the prior, and a label keeps its weight until it is given another.
        progress : callable, optional

        Returns
        -------
        Result

        Examples
        --------
        >>> _ = project.run(exclude=["sim-12"])
        >>> _ = project.run("dawid-skene")
        >>> project.runs["excluded"].tolist()
        [[], ['sim-12'], ['sim-12']]
        """
        last = next_recipe(self.store, dataset := self.dataset)
        recipe = Recipe(
            method or last.method,
            (last.settings if method in (None, last.method) else {}) | settings,
            last.seed if seed is None else seed,
            last.excluded if exclude is None else annotator_names(exclude, dataset, last.excluded),
            last.distinct_groups,
            last.prior if prior is None else None if prior is False else read_prior(prior, dataset),
            changed_weights(last.label_weights, label_weights or {}, dataset.labels),
            last.allow_none,
        )
        recipe = with_task(recipe, distinct_groups, allow_none)
        return self.result(self.review.add_run(recipe, progress))

    def result(self, run: int | None = None) -> Result:
        """Get a run's result, under the reviewers' decisions.

        Parameters
        ----------
        run : int, optional
            Its number in `runs`; by default the newest on the present data. If all are on older
            data, it is the newest of those, with a warning.

        Returns
        -------
        Result

        Examples
        --------
        >>> project.result()
        <Result of majority: 500 items>
        """
        return self.review.result(self._run_number(run))

    def _run_number(self, run: int | None) -> int:
        if run is not None:
            return int(run)
        if self.store.is_on_older_data(default := self.store.default_run()):
            warnings.warn(OLDER_DATA, stacklevel=3)
        return default

    def decide(self, labels: Mapping[Any, Any], *, reviewer: str, settle: bool = False) -> None:
        """Record a reviewer's labels. They count at once, and later runs hold them fixed.

        Parameters
        ----------
        labels : dict or pandas.Series
            Item id to label, or to None for "cannot tell". `pll_core.NONE` says that it is none
            of its candidates, and `pll_core.NOT_A_FACE` that a box shows no face. A new label gives
            a warning.
        reviewer : str
            The name that exports give under `decided_by`.
        settle : bool
            Overrule the other reviewers. Otherwise an item on which reviewers differ keeps the
            model's label and is flagged as disputed, with a warning.

        Examples
        --------
        >>> project.decide({"digit-001": "4"}, reviewer="me")
        >>> project.result().labels[0]
        '4'
        """
        known = self.dataset.with_reviewed(self.review.settled()).labels
        disputed = decide_items(self.review, labels, reviewer, settle=settle)
        given = (name_of(label) for _, label in labels.items() if not pd.isna(label))
        new = new_label_warning(
            map(self.store.history().version.labels.resolve, given), known + OUTCOMES
        )
        for message in filter(None, (new, disputed)):
            warnings.warn(message, stacklevel=2)

    def undo(self, *, reviewer: str) -> list[str]:
        """Take back a reviewer's last call of `decide`, or last action in the app.

        Parameters
        ----------
        reviewer : str

        Returns
        -------
        list of str
            The items that it was about; none if there was nothing to take back.

        Examples
        --------
        >>> project.decide({"digit-001": "4"}, reviewer="me")
        >>> project.undo(reviewer="me")
        ['digit-001']
        """
        return [line.item for line in self.review.log.undo(reviewer.strip())]

    def to_frame(self, *, run: int | None = None, probabilities: bool = False) -> pd.DataFrame:
        """Make a table of the labels under the reviewers' decisions, with the items' metadata.

        Parameters
        ----------
        run : int, optional
            As for `result`.
        probabilities : bool
            Add a column ``p:LABEL`` for every label.

        Returns
        -------
        pandas.DataFrame
            The columns of `Result.to_frame`, and then the metadata.

        Examples
        --------
        >>> _ = project.add(items=pd.DataFrame({"item": ["digit-001"], "site": ["north"]}))
        >>> project.to_frame().loc[0, "site"]
        'north'
        """
        result = self.review.result(self._run_number(run))
        return result.to_frame(probabilities=probabilities, metadata=True)

    def export(
        self,
        path: str | os.PathLike[str],
        *,
        run: int | None = None,
        probabilities: bool = False,
        addresses: bool = False,
        format: str | None = None,
        where: str | Iterable[str] = (),
        min_confidence: float | None = None,
        more_votes: int | None = None,
        scores: str | Iterable[str] = (),
        originals: str | os.PathLike[str] | None = None,
        picture_url: str = "",
        from_name: str = "",
        to_name: str = "",
        progress: Progress = silent,
    ) -> None:
        """Write the labels to a file or folder, as `pll export` does. Its notes are warnings.

        Parameters
        ----------
        path : path
            Its ending is .csv, .tsv, .xlsx, .parquet or .jsonl for a table, .json for Label
            Studio's tasks, .xml for its configuration, or .html for a report.
        run, probabilities
            As for `to_frame`.
        addresses : bool
            Keep e-mail addresses, which are otherwise replaced by numbers.
        format : str, optional
            One of those endings, or for a new folder or a .zip "imagefolder", "huggingface" or
            "xmp", which gives photos' sidecars.
        where : str or list of str
            Keep only the items that meet these conditions, such as "label=cat" or "year>=1990".
        min_confidence : float, optional
            Keep only the items with at least this confidence, from 0 to 1.
        more_votes : int, optional
            Keep only this many items: those where one more vote should remove the most errors.
        scores : str or list of str
            Any of "influence", "impact" and "generalized". Each adds a column for every label.
        originals : path, optional
            The folder or zip that the original pictures have moved to.
        picture_url : str
            What Label Studio needs before a picture's name, or "inline" to put it in the task.
        from_name, to_name : str
            The name and toName of Label Studio's control, if they differ from the loaded ones.
        progress : callable, optional

        Examples
        --------
        >>> project.export("labels.csv")
        >>> len(pd.read_csv("labels.csv"))
        500
        >>> project.export("sevens.csv", where="label=7", min_confidence=0.5)
        >>> pd.read_csv("sevens.csv")["label"].unique().tolist()
        [7]
        """
        request = Request(
            downloads.format_for(file := Path(path).expanduser(), format),
            Selector(where=(where,) if isinstance(where, str) else _conditions(where)),
            min_confidence,
            more_votes,
            probabilities,
            addresses,
            (scores,) if isinstance(scores, str) else tuple(scores),
            None if originals is None else Path(originals).expanduser(),
            picture_url,
            from_name,
            to_name,
        )
        made = downloads.export(self.review, self._run_number(run), request, progress)
        made.write(file)
        for note in made.notes:
            warnings.warn(note, stacklevel=2)

    def predict(
        self, *items: Any, probabilities: bool = False, progress: Progress = silent
    ) -> pd.DataFrame:
        """Label other items with the project's model, without adding them.

        Parameters
        ----------
        *items : path, DataFrame or array
            With the same features as the project's items, or with pictures or text. For a project
            of photos they may be more photos, whose faces or boxes each get a row.
        probabilities : bool
            Add a column ``p:LABEL`` for every label.
        progress : callable, optional

        Returns
        -------
        pandas.DataFrame
            The columns `item`, `label` and `confidence`.

        Examples
        --------
        >>> _ = project.add(items="sample_data/digits/items.csv")
        >>> _ = project.run("auto")
        >>> project.predict(project.dataset.features[:3]).shape
        (3, 3)
        """
        result, given = self.store.result(self._run_number(None)), Inputs()
        files = [file for group in items for file in given.several(group)]
        table, new = prediction.predict(result, files, progress, probabilities=probabilities)
        for note in new.receipt.notes:
            if note.startswith(prediction.LACKING):
                warnings.warn(note, stacklevel=2)
        return table


def _conditions(where: Iterable[str]) -> tuple[str, ...]:
    if isinstance(where, Mapping):
        return tuple(f"{column}={value}" for column, value in where.items())
    return tuple(where)


def _given(
    inputs: tuple[Any, ...], reading: dict[str, Any], existing: Dataset | None, progress: Progress
) -> tuple[Dataset, dict[str, str | None]]:
    """The data that was passed to `add` or `replace`, and the encoders that were asked for."""
    asked = {kind: f"{kind}_encoder" for kind in KINDS if f"{kind}_encoder" in reading}
    encoders = dict.fromkeys(KINDS) | {kind: reading.pop(name) for kind, name in asked.items()}
    if unknown := [name for name in reading if name not in _READING]:
        raise TypeError(f"unexpected keyword argument {unknown[0]!r}")
    if not any(isinstance(each, Dataset) for each in inputs):
        return read(*inputs, existing=existing, progress=progress, **reading), encoders
    if len(inputs) > 1 or reading:
        raise InputError("A Dataset must come alone. Load the rest with it, or add that next.")
    if existing is None:  # `load` has embedded all that it was meant to
        encoders |= dict.fromkeys(set(KINDS) - asked.keys(), NONE)
    return inputs[0], encoders
