"""Recording what a reviewer says about faces, by photo or by person, and putting it in words."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

from pll_core.data.dataset import Dataset
from pll_core.data.outcomes import NONE, NOT_A_FACE, OUTCOMES
from pll_core.project.bulk_decisions import as_label
from pll_core.project.photo_index import photo_index
from pll_core.project.shared_review import SharedReview
from pll_core.review.admission import Outcome, Seen
from pll_core.review.decisions import (
    ANSWERS,
    LABEL,
    OVERRULE,
    REQUEST,
    SKIP,
    UNSURE,
    Decision,
    DecisionState,
)
from pll_core.runtime.errors import InputError, counted, quoted

_MARKS = {NONE: "nobody named", NOT_A_FACE: "not a face", "": "cannot tell"}


def caption_names(dataset: Dataset, row: int) -> list[str]:
    candidates = dataset.candidate_matrix
    own = candidates.indices[slice(*candidates.indptr[row : row + 2])]
    return [dataset.labels[column] for column in own if dataset.labels[column] not in OUTCOMES]


def name_faces(
    review: SharedReview,
    dataset: Dataset,
    reviewer: str,
    mode: str,
    labels: Mapping[str, str],
    token: str,
    seen: Seen,
    to_review: Collection[str] = (),
) -> Outcome:
    """Give each face its label, where "" is "cannot tell". Those `to_review` stay in the queue."""
    if unknown := [item for item in labels if item not in dataset.positions]:
        raise InputError(f"The box {quoted(unknown)} is no longer there.")
    if gold := [item for item in labels if dataset.gold and dataset.gold[dataset.positions[item]]]:
        raise InputError(f"The name of {quoted(gold)} came with the data, and is held fixed.")
    spelled = {
        label: label
        if label in _MARKS or dataset.column(label) >= 0
        else as_label(label, dataset.labels)
        for label in {*labels.values()}
    }
    with review.log.lock:
        state = review.log.state
        lines = [
            (_action(state, dataset, reviewer, item, spelled[label]), item, spelled[label])
            for item, label in labels.items()
        ]
        lines += [(REQUEST, item, "") for item in to_review]
        outcome = review.log.record(reviewer, mode, lines, token, seen)
    return replace(outcome, warning=in_plain_words(outcome.warning))


def _action(state: DecisionState, dataset: Dataset, reviewer: str, item: str, label: str) -> str:
    """A colleague's "nobody named" speaks only of the caption, or awaits a name if it is queued.

    A name that does not contradict it therefore settles the face, and opens no dispute.
    """
    if not label:
        return UNSURE
    verdict = state.verdicts.get(item)
    if verdict and verdict.label == NONE != label and verdict.opinions.keys() != {reviewer}:
        named = caption_names(dataset, dataset.positions[item])
        if item in state.requested or label not in (*named, NOT_A_FACE):
            return OVERRULE
    return LABEL


def named_twice(dataset: Dataset, labels: Sequence[str], items: Collection[str]) -> list[str]:
    """The photos in which another face has the name of one of these. `labels` are by row."""
    index, found = photo_index(dataset), []
    for row in (dataset.positions[item] for item in items if item in dataset.positions):
        number = index.of_item[row]
        beside = index.rows(number) if number >= 0 and labels[row] not in _MARKS else []
        if sum(labels[other] == labels[row] for other in beside) > 1:
            found.append(index.ids[number])
    return list(dict.fromkeys(found))


def in_plain_words(sentence: str) -> str:
    for outcome in OUTCOMES:
        sentence = sentence.replace(outcome, _MARKS[outcome])
    return sentence


def summary(lines: Sequence[Decision]) -> str:
    """What one action did, such as: 2 faces named "A", "B", 1 face marked "not a face"."""
    given = Counter(line.label for line in lines if line.action in ANSWERS)
    names = [label for label in given if label not in _MARKS]
    parts = {f"named {quoted(names, 3)}": sum(given[name] for name in names)}
    parts |= {f'marked "{words}"': given[label] for label, words in _MARKS.items()}
    actions = Counter(line.action for line in lines)
    parts |= {"sent to review by photo": actions[REQUEST], "skipped": actions[SKIP]}
    return ", ".join(f"{counted(count, 'face')} {what}" for what, count in parts.items() if count)
