"""What an export is asked to be, and which items that leaves."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import numpy as np

from pll_core.analysis.more_votes import expected_gain, worth_a_vote
from pll_core.export.tables import WRITERS
from pll_core.inference.result import Result
from pll_core.project.selector import Selector
from pll_core.runtime.array_types import Indices
from pll_core.runtime.errors import InputError, counted
from pll_core.storage.stored_data import StoredData

TABLES = tuple(suffix[1:] for suffix in WRITERS)
TASKS, CONFIGURATION, REPORT = "json", "xml", "html"
FILES = (*TABLES, TASKS, CONFIGURATION, REPORT)  # each is also its file's ending
IMAGE_FOLDER, HUGGING_FACE = FOLDERS = ("imagefolder", "huggingface")
XMP = "xmp"
TREES = (*FOLDERS, XMP)  # many files, for a folder or a zip
FORMATS = (*FILES, *TREES)
SCORES = ("influence", "impact", "generalized")
_WORDS = ("picture_url", "from_name", "to_name")


@dataclass(frozen=True)
class Request:
    """The options of `Project.export`, which describes them."""

    format: str = "csv"
    selector: Selector = field(default_factory=Selector)
    min_confidence: float | None = None
    more_votes: int | None = None
    probabilities: bool = False
    addresses: bool = False
    scores: tuple[str, ...] = ()
    originals: Path | None = None
    picture_url: str = ""
    from_name: str = ""
    to_name: str = ""

    def __post_init__(self) -> None:
        for what, given, known in (
            ("format", [self.format], FORMATS),
            ("score", self.scores, SCORES),
        ):
            if unknown := [name for name in given if name not in known]:
                raise InputError(
                    f'There is no such {what} as "{unknown[0]}". Choose {", ".join(known)}.'
                )
        if self.min_confidence is not None and not 0 <= self.min_confidence <= 1:
            raise InputError(
                f"A confidence lies from 0 to 1, and {self.min_confidence:g} does not. "
                "Write 0.9 for 90%."
            )
        if self.more_votes is not None and (self.more_votes < 1 or self.more_votes % 1):
            raise InputError("The number of votes to ask for must be a whole number, from 1 up.")
        if self.scores and self.format not in (*TABLES, *FOLDERS):
            raise InputError(
                f"The {self.format} format has no place for scores. Export them as a table."
            )

    @classmethod
    def of(cls, parameters: Mapping[str, str]) -> "Request":
        """Read a download's address. It cannot name `originals`, a place on the server."""
        get = parameters.get
        try:
            sure = float(get("min_confidence") or 0) or None
            votes = int(parameters["more_votes"]) if get("more_votes") else None
        except ValueError:
            raise InputError("This address is damaged. Download from the Deliver page.") from None
        return cls(
            get("format", "csv"),
            Selector.of(parameters),
            sure,
            votes,
            get("probabilities") == "true",
            get("addresses") == "true",
            tuple(filter(None, get("scores", "").split(","))),
            None,
            *(get(name, "") for name in _WORDS),
        )

    def parameters(self) -> dict[str, object]:
        """The reverse of `of`, once empty values are left out."""
        plain = ("format", "min_confidence", "more_votes", "probabilities", "addresses", *_WORDS)
        values = {name: getattr(self, name) for name in plain} | {"scores": ",".join(self.scores)}
        return values | self.selector.parameters()

    @property
    def narrows(self) -> bool:
        return bool(self.selector or self.min_confidence or self.more_votes)


class Chosen(NamedTuple):
    """The `rows` to export, in their order; `why` is "" unless some were left out."""

    result: Result
    rows: Indices
    why: str

    @property
    def accuracy(self) -> float | None:
        """The mean confidence of those that have a label."""
        sure = self.result.confidence[self.rows]
        return None if np.isnan(sure).all() else float(np.nanmean(sure))

    def promise(self) -> str:
        """What one more vote on each should bring, as far as the model can tell."""
        gain = expected_gain(self.result)[self.rows].sum()
        errors = (1 - np.nan_to_num(self.result.confidence)).sum()
        return (
            f"One more vote on each, by someone who has not answered it, should remove about "
            f"{gain:,.0f} of the {errors:,.0f} errors that the model expects in all."
        )

    def doubtful_names(self) -> list[str]:
        """A warning for sidecars, which have no place for a confidence."""
        result, rows = self.result, self.rows
        if not (count := int((result.named[rows] & (result.confidence[rows] < 0.5)).sum())):
            return []
        return [
            f"The sidecars have {counted(count, 'name')} with a confidence below 50%, which photo "
            "tools show like any other. Review those faces first, or set a lowest confidence."
        ]

    @property
    def extent(self) -> str:
        total = counted(len(self.result.fit.labels), "item")
        return f"Only {len(self.rows):,} of {total}: {self.why}." if self.why else f"All {total}."

    def summary(self) -> str:
        if self.accuracy is None:
            return self.extent
        how = "recalibrated" if self.result.calibrated else "the model's own estimate"
        return f"{self.extent} Their estimated accuracy is {self.accuracy:.1%} ({how})."


def chosen_items(data: StoredData, result: Result, request: Request) -> Chosen:
    """The items of a result on this data that the request leaves. There may be none."""
    kept, why = np.ones(len(result.fit.labels), dtype=bool), []
    if request.selector:
        kept = kept & request.selector.mask(data, result)
        why.append(request.selector.in_words(result))
    if request.min_confidence:
        kept &= result.confidence >= request.min_confidence
        why.append(f"a confidence of at least {100 * request.min_confidence:.6g}%")
    if request.format in FOLDERS:
        dataset, before = result.dataset, kept.sum()
        kept &= result.named
        why += ["those with a label"] * bool(kept.sum() < before)
        if content := dataset.pictures or dataset.texts:
            before = kept.sum()
            kept &= np.fromiter(map(bool, content), bool, len(kept))
            what = "picture" if dataset.pictures else "text"
            why += [f"those with a {what}"] * bool(kept.sum() < before)
    rows: Indices = np.flatnonzero(kept)
    if request.more_votes:
        rows = worth_a_vote(result, int(request.more_votes), kept)
        why.append("the unsettled ones where another vote should help most")
    return Chosen(result, rows, "; ".join(why) if len(rows) < len(kept) else "")
