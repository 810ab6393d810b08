"""A labelling job in memory."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import repeat
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
import pyarrow as pa
from scipy import sparse

from pll_core.data.answers import Answers, SparseMatrix
from pll_core.data.metadata import BOX, PHOTO_COLUMNS, typed
from pll_core.data.outcomes import OUTCOMES
from pll_core.data.photos import Photo
from pll_core.data.pictures import Picture
from pll_core.data.receipt import Receipt
from pll_core.runtime.array_types import Features, Indices, Mask, Matrix, rows_with_features
from pll_core.runtime.errors import quoted
from pll_core.runtime.html_summary import html_summary
from pll_core.runtime.sparse_rows import SparseRows, row_of_each_entry

_OF_THE_ITEMS = ("positions", "has_features")
_UNTOUCHED_BY_REVIEW = (
    *_OF_THE_ITEMS,
    "candidate_matrix",
    "vote_matrix",
    "votes",
    "_columns",
    "most_voted",
)


@dataclass(frozen=True, eq=False, repr=False)
class Dataset:
    """Items with their candidate labels or votes, as `pll_core.load` returns them.

    Attributes
    ----------
    items, labels, annotators : tuple of str
        The ids and names, in the order of the matrices' rows and columns.
    candidates : ndarray of bool, items x labels
        The labels that any annotation names. It is made when it is first used, since a dataset
        with thousands of labels holds only the entries that are true.
    features : ndarray or SciPy sparse array, items x features, or None
        Missing values are NaN.
    metadata : pandas.DataFrame
        The files' other columns, indexed by item.
    receipt
        Print it to see what was read, how, and what was left out.

    Examples
    --------
    >>> dataset = pll_core.load("sample_data/digits/votes.csv")
    >>> len(dataset.annotators), dataset.candidates.shape
    (12, (500, 10))
    """

    items: tuple[str, ...]
    labels: tuple[str, ...]
    candidates: Mask  # the constructor also takes a sparse matrix
    features: Features | None = None
    answers: Answers | None = None  # None for candidate sets, which hold the true label
    annotators: tuple[str, ...] = ()
    allowed: Mask | None = None  # items x labels: the options that annotators were offered
    # The tuples from here on have one entry per item, which is "" where there is nothing.
    truth: tuple[str, ...] | None = None  # only scores a result
    gold: tuple[str, ...] | None = None  # held fixed
    groups: tuple[str, ...] | None = None
    texts: tuple[str, ...] | None = None
    pictures: tuple[Picture | None, ...] | None = None
    receipt: Receipt = field(default_factory=Receipt)
    reviewed: tuple[str, ...] | None = None  # held fixed, and outranks gold
    references: tuple[str, ...] | None = None  # the pictures' paths as the files give them
    feature_names: tuple[str, ...] = ()
    encoders: dict[str, str] = field(default_factory=dict)  # by "image" and "text", if embedded
    metadata_table: pa.Table | None = None  # columns of text
    parents: tuple[str, ...] | None = None  # what each item is a part of, such as a face's photo
    boxes: Matrix | None = None  # x, y, w and h as shares of the parent's size; NaN for none
    picture_digests: tuple[str, ...] | None = None  # of the original files, once in a project
    answer_details: pa.Table | None = None  # for each answer: time and external_id
    features_are_metadata: bool = False  # a few numeric columns, which give way to embeddings
    ids_are_positions: bool = False  # the files had no ids
    later_features: tuple[str, ...] = ()  # the columns that a project gained after its first
    picture_sources: tuple[str, ...] | None = None  # the originals' addresses, once in a project
    photos: tuple[Photo, ...] | None = None  # the parents, where the items are boxes on photos

    def __post_init__(self) -> None:
        if sparse.issparse(given := vars(self)["candidates"]):
            del vars(self)["candidates"]
            vars(self)["candidate_matrix"] = sparse.csr_array(given != 0).sorted_indices()

    if not TYPE_CHECKING:  # a type checker would accept any attribute

        def __getattr__(self, name: str) -> Any:
            if name == "candidates" and "candidate_matrix" in vars(self):
                return vars(self).setdefault(name, self.candidate_matrix.toarray())
            raise AttributeError(f"'Dataset' object has no attribute {name!r}")

    def __repr__(self) -> str:
        return f"<Dataset: {len(self.items):,} items, {len(self.labels):,} labels>"

    def _repr_html_(self) -> str:
        return html_summary("Dataset", self.facts(), self.receipt.notes)

    def updated(self, **changes: Any) -> "Dataset":
        """`dataclasses.replace`, without making the dense matrix of candidates."""
        held = self.candidates if "candidates" in vars(self) else self.candidate_matrix
        changes.setdefault("candidates", held)
        return replace(self, **changes)

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.items), len(self.labels)

    @cached_property
    def candidate_matrix(self) -> SparseMatrix:
        """`candidates` as a sparse matrix."""
        return sparse.csr_array(self.candidates, dtype=bool)

    @cached_property
    def vote_matrix(self) -> SparseMatrix:
        """Items x labels: how many answers name the label; 1 for each entry of a candidate set."""
        if self.answers is None:
            return self.candidate_matrix.astype(float)
        return self.answers.sparse_tally(*self.shape)

    @cached_property
    def votes(self) -> Matrix:
        """`vote_matrix` as a dense matrix."""
        return self.vote_matrix.toarray()

    @cached_property
    def candidate_rows(self) -> Mask:
        """`candidates`, for reading a few rows or cells without making all of it."""
        rows: Any = SparseRows(self.candidate_matrix)
        return rows

    @cached_property
    def vote_rows(self) -> Matrix:
        """The same for `votes`."""
        rows: Any = SparseRows(self.vote_matrix)
        return rows

    @cached_property
    def vote_shares(self) -> SparseMatrix:
        """Each label's share of an item's votes, or of its candidates."""
        votes = self.vote_matrix
        return (sparse.diags_array(1 / np.maximum(votes.sum(axis=1), 1e-12)) @ votes).tocsr()

    @cached_property
    def most_voted(self) -> SparseMatrix:
        """Items x labels: the labels that have most of an item's votes, ties included."""
        votes, most = self.vote_matrix, self.vote_matrix.max(axis=1).toarray()
        leading = votes.data >= most[row_of_each_entry(votes)] - 1e-9
        marked = sparse.csr_array((leading, votes.indices, votes.indptr), self.shape, copy=True)
        marked.eliminate_zeros()
        return marked

    @property
    def tied_votes(self) -> Mask:
        return np.diff(self.most_voted.indptr) > 1

    @cached_property
    def candidate_counts(self) -> Indices:
        return np.diff(self.candidate_matrix.indptr)

    @property
    def annotated(self) -> Mask:
        return self.candidate_counts > 0

    @property
    def rests_on_votes(self) -> bool:
        """Whether fewer than half of the annotated items have a candidate set."""
        if self.answers is None:
            return False
        sets = self.answers.items_with(len(self.items), sets=True)
        return bool(2 * sets.sum() < self.annotated.sum())

    @cached_property
    def positions(self) -> dict[str, int]:
        """Item id to row."""
        return {item: row for row, item in enumerate(self.items)}

    @cached_property
    def photo_by_id(self) -> dict[str, Photo]:
        return {photo.id: photo for photo in self.photos or ()}

    @cached_property
    def has_features(self) -> Mask:
        """The items that have any feature value."""
        if self.features is None:
            return np.zeros(len(self.items), dtype=bool)
        return rows_with_features(self.features)

    @cached_property
    def has_votes(self) -> Mask:
        """The items that have a vote, and not only a candidate set."""
        if self.answers is None:
            return np.zeros(len(self.items), dtype=bool)
        return self.answers.items_with(len(self.items), sets=False)

    def content(self, kind: str) -> Sequence[Any] | None:
        """The pictures for "image", and the texts for "text"."""
        return self.pictures if kind == "image" else self.texts

    @property
    def metadata(self) -> pd.DataFrame:
        columns = {name: typed(cells) for name, cells in self.other_columns().items()}
        return pd.DataFrame(columns, range(len(self.items))).set_axis(
            pd.Index(self.items, name="item")
        )

    def other_columns(self) -> dict[str, Any]:
        """Each item's metadata, parent and box, as Arrow columns of text.

        Points' coordinates are left out while they are the features.
        """
        if self.photos is not None and self.parents is not None and self.boxes is not None:
            return self._photo_columns(self.parents, self.boxes)
        columns = {} if self.parents is None else {"parent": pa.array(self.parents)}
        for name, values in zip(BOX, () if self.boxes is None else self.boxes.T, strict=False):
            columns[name] = pa.array(values, from_pandas=True).cast(pa.string()).fill_null("")
        if (table := self.metadata_table) is not None:
            points = {name.casefold() for name in self.feature_names[:4]} <= {"x", "y", "z"}
            names = [n for n in table.column_names if not (points and n in self.feature_names)]
            columns = {name: table[name] for name in names} | columns
        return columns

    def _photo_columns(self, parents: Sequence[str], boxes: Matrix) -> dict[str, Any]:
        """The photo and the box in its pixels, and then the metadata."""
        photos = map(self.photo_by_id.get, parents)
        sizes = np.array([photo.size if photo else (np.nan, np.nan) for photo in photos], float)
        pixels = (boxes * np.tile(sizes.reshape(-1, 2), 2)).round()
        numbers = (pa.array(values, from_pandas=True).cast(pa.int64()) for values in pixels.T)
        cells = [
            pa.array(parents, pa.string()),
            *(n.cast(pa.string()).fill_null("") for n in numbers),
        ]
        columns, table = dict(zip(PHOTO_COLUMNS, cells, strict=True)), self.metadata_table
        if table is not None:
            columns |= {"own " * (n in PHOTO_COLUMNS) + n: table[n] for n in table.column_names}
        return columns

    def label_indices(self, names: Sequence[str] | None) -> Indices:
        """One label index per item; -1 where the name is empty or not a label."""
        if names is None:
            return np.full(len(self.items), -1)
        return np.fromiter(map(self._columns.get, names, repeat(-1)), np.intp, len(names))

    @cached_property
    def _columns(self) -> dict[str, int]:
        return {label: column for column, label in enumerate(self.labels)}

    def column(self, label: str) -> int:
        """-1 if there is no such label."""
        return self._columns.get(label, -1)

    def is_outcome(self, labels: Indices) -> Mask:
        """Which of these columns stand for an outcome that is no label."""
        return (labels >= 0) & np.isin(labels, self.label_indices(OUTCOMES))

    @cached_property
    def fixed(self) -> Indices:
        """Each item's reviewed or else gold label, or -1."""
        reviewed = self.label_indices(self.reviewed)
        return np.where(reviewed >= 0, reviewed, self.label_indices(self.gold))

    def with_reviewed(self, decided: Mapping[str, str]) -> "Dataset":
        """The data with these items' labels fixed. New labels come after the others."""
        spelled = {label.casefold(): label for label in self.labels}
        rows = {
            self.positions[i]: name for i, name in decided.items() if name and i in self.positions
        }
        for name in sorted(set(rows.values())):
            spelled.setdefault(name.casefold(), name)
        names = [""] * len(self.items)
        for row, name in rows.items():
            names[row] = spelled[name.casefold()]
        after = self.updated(reviewed=tuple(names) if rows else None)
        vars(after).update({k: vars(self)[k] for k in _UNTOUCHED_BY_REVIEW if k in vars(self)})
        return after.with_labels(list(spelled.values())[len(self.labels) :])

    def with_labels(self, names: Sequence[str]) -> "Dataset":
        """The data with those of these labels that it lacks, which come after the others."""
        if not (new := tuple(name for name in names if self.column(name) < 0)):
            return self
        candidates = self.candidate_matrix.copy()
        candidates.resize(len(self.items), len(self.labels) + len(new))
        allowed = None if self.allowed is None else np.pad(self.allowed, ((0, 0), (0, len(new))))
        after = self.updated(labels=self.labels + new, candidates=candidates, allowed=allowed)
        vars(after).update({k: vars(self)[k] for k in _OF_THE_ITEMS if k in vars(self)})
        return after

    def without(self, annotators: Collection[str]) -> "Dataset":
        """The same items and labels, less the answers of any of these people."""
        gone = [number for number, name in enumerate(self.annotators) if name in annotators]
        if self.answers is None or not gone:
            return self
        return self.with_answers(np.flatnonzero(~np.isin(self.answers.annotator, gone)))

    def without_features(self) -> "Dataset":
        blank: dict[str, Any] = {
            "feature_names": (),
            "encoders": {},
            "features_are_metadata": False,
            "later_features": (),
        }
        return self.updated(features=None, receipt=self.receipt.without_features(), **blank)

    def with_answers(self, rows: Indices) -> "Dataset":
        """The same items and labels with only these answers."""
        assert self.answers is not None
        answers, details = self.answers.take(rows), self.answer_details
        return self.updated(
            answers=answers,
            answer_details=None if details is None else details.take(rows),
            candidates=answers.sparse_tally(*self.shape),
        )

    def summary(self) -> dict[str, Any]:
        """What `pll inspect --json` prints."""
        sizes = self.candidate_counts
        answers = (sizes > 0).sum() if self.answers is None else self.answers.count.sum()
        return {
            "items": len(self.items),
            "annotators": len(self.annotators),
            "answers": int(answers),
            "labels": list(self.labels),
            "features": 0 if self.features is None else self.features.shape[1],
            "ambiguous_items": int((sizes > 1).sum()),
            "unanswered_items": int((sizes == 0).sum()),
            **({} if self.photos is None else {"photos": len(self.photos)}),
            **self.receipt.to_dict(),
            "metadata": list(self.other_columns()),
        }

    def facts(self) -> dict[str, str]:
        """The same in words, for a notebook."""
        counts = self.summary()
        facts = {"Items": f"{counts['items']:,}"}
        facts["Labels"] = f"{len(self.labels):,}: {quoted(self.labels)}"
        facts["Candidate sets" if self.answers is None else "Answers"] = f"{counts['answers']:,}"
        if self.answers is not None:
            facts["Annotators"] = f"{counts['annotators']:,}"
        facts["Items with several candidates"] = f"{counts['ambiguous_items']:,}"
        facts["Features"] = f"{counts['features']:,}"
        return facts | ({"Metadata": quoted(counts["metadata"])} if counts["metadata"] else {})
