"""The base class of every method: the steps that a fit takes before and after `learn`."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np
from numpy.typing import DTypeLike
from scipy import sparse

from pll_core.features.sparse_svd import compressed, learn_compression
from pll_core.methods.base.attribution import Attribution
from pll_core.methods.base.cost_estimate import FLOPS, CostEstimate, Size, refuse_if_too_large
from pll_core.methods.base.problem import Fit, Learned, Problem, Training
from pll_core.methods.base.settings import settings_of
from pll_core.methods.base.trace import reindexed_trace
from pll_core.numerics.probability import log_mask, normalised, softmax
from pll_core.runtime.array_types import Arrays, Features, Mask, Matrix
from pll_core.runtime.errors import InputError
from pll_core.runtime.progress import Progress, silent

_COMPRESSION = ("sparse columns", "sparse projection")


@dataclass(frozen=True)
class Method(ABC):
    """A method's fields are its settings. Subclasses write `learn`, and `logits` if they can."""

    name: ClassVar[str]
    title: ClassVar[str]
    summary: ClassVar[str]
    influence_meaning: ClassVar[str]
    uses_votes: ClassVar[bool] = False
    uses_prior: ClassVar[bool] = False  # whether it weighs `Problem.prior`
    allows_none: ClassVar[bool] = False  # whether it can answer `Problem.none`, on candidate sets
    needs_calibration: ClassVar[bool] = False  # whether a run tempers its distributions
    can_update: ClassVar[bool] = False  # whether it implements `update`
    leaves_one_out: ClassVar[bool] = False  # whether an item's influence excludes the item itself
    influence_is_feature_prior: ClassVar[bool] = False  # if it is log-odds that votes can update
    if_too_large: ClassVar[str] = "The method auto needs far less."

    def __post_init__(self) -> None:
        for name, declared in settings_of(self).items():
            object.__setattr__(self, name, declared.checked(name, getattr(self, name)))

    @abstractmethod
    def learn(self, problem: Problem, rng: np.random.Generator, progress: Progress) -> Learned:
        """Disambiguate items that each have a candidate or a fixed label."""

    def logits(self, model: Arrays, features: Matrix) -> Matrix:
        """Log-probabilities, up to a constant, of new items: by default the label frequencies."""
        return np.tile(np.log(model["frequencies"] + 1e-12), (len(features), 1))

    def update(
        self,
        fit: Fit,
        before: Problem,
        after: Problem,
        training: Callable[[], Training],
        progress: Progress,
    ) -> Fit | None:
        """Adjust a fit to other fixed labels without refitting; None if a full fit is needed.

        `before` and `after` differ only in `fixed`. They and `fit` are in the dataset's order.
        """
        return None

    def attribution(self, problem: Problem, fit: Learned) -> Attribution | None:
        """Each training item's share of the others' influence, or None if the method cannot say.

        The arguments are as in `learn`, but the distributions may have been tempered since.
        """
        return None

    def estimate_cost(self, size: Size) -> CostEstimate:
        """A fit's time and memory, roughly. The default is linear in the items."""
        cells = size.items * (size.features + 8.0 * size.labels)
        return CostEstimate(1000 * cells / FLOPS, 8 * cells)

    def check_size(self, size: Size) -> None:
        """Refuse, with an estimate, a problem that this machine cannot finish."""
        refuse_if_too_large(self.name, size, self.estimate_cost(size), self.if_too_large)

    def uses_features(self, model: Arrays) -> bool:
        """Whether `logits` depends on the features."""
        return True

    def predict(self, model: Arrays, features: Features, possible: Mask | None = None) -> Matrix:
        """Label distributions of new items. None, and a label that no item had, get nothing."""
        return self._predict(model, dense_features(model, features), possible)

    def _predict(self, model: Arrays, features: Matrix, possible: Mask | None) -> Matrix:
        open_labels = np.tile(model["seen"], (len(features), 1))
        if possible is not None:
            possible = possible & (np.arange(possible.shape[1]) != model.get("none", -1))
            both = open_labels & possible
            rest = np.where(possible.any(axis=1, keepdims=True), possible, open_labels)
            open_labels = np.where(both.any(axis=1, keepdims=True), both, rest)
        return softmax(self.logits(model, features) + log_mask(open_labels))

    def fit(self, problem: Problem, seed: int | None = 0, progress: Progress = silent) -> Fit:
        """Learn from the annotated items, predict the rest, and choose the labels."""
        rng = np.random.default_rng(seed)
        annotated = problem.open_candidates.any(axis=1)
        if not annotated.any():
            raise InputError("No item has a candidate label, so there is nothing to learn from.")
        compression: Arrays = {}
        if sparse.issparse(problem.features):
            progress(0, "Compressing the sparse features")
            compression = dict(zip(_COMPRESSION, learn_compression(problem.features), strict=True))
            problem = replace(problem, features=dense_features(compression, problem.features))
        self.check_size(replace(problem.size, items=int(annotated.sum())))
        all_annotated, is_none = annotated.all(), np.arange(problem.size.labels) == problem.none
        training = problem if all_annotated else problem.take(np.flatnonzero(annotated))
        learned = self.learn(training, rng, progress)
        model = (
            learned.model
            | compression
            | ({"none": np.asarray(problem.none)} if problem.none >= 0 else {})
            | {
                "seen": (np.count_nonzero(training.open_candidates, axis=0) > 0) & ~is_none,
                "frequencies": learned.distributions.mean(axis=0),
                "uses_features": np.asarray(
                    problem.has_features.any() and self.uses_features(learned.model)
                ),
            }
        )

        def for_all_items(values: Matrix, kind: DTypeLike = float) -> Matrix:
            if all_annotated:
                return values.astype(kind, copy=False)
            full = np.zeros(problem.candidates.shape, kind)
            full[annotated] = values
            return full

        distributions = for_all_items(self._allow_for_wrong_votes(learned.distributions, training))
        predicted = ~annotated & problem.has_features & model["uses_features"]
        if problem.none >= 0:
            predicted = ~annotated
            distributions[predicted] = is_none
        elif predicted.any():
            features = problem.features_or_constant[predicted]
            distributions[predicted] = self._predict(model, features, problem.possible[predicted])
        known = annotated | predicted
        distributions[~known] = normalised(problem.possible[~known].astype(float))
        groups = problem.groups_among(known)
        distributions = groups.condition(distributions)
        labels, conflict = problem.choose_labels(distributions, groups, rng)
        progress(1.0, "Done")
        places = np.where(annotated, annotated.cumsum() - 1, -1)
        return Fit(
            distributions,
            for_all_items(learned.influence),
            model,
            learned.history,
            {name: for_all_items(values, values.dtype) for name, values in learned.details.items()},
            learned.chosen,
            learned.notes,
            learned.trace if all_annotated else reindexed_trace(learned.trace, places),
            labels=np.where(known, labels, -1),
            conflict=conflict,
        )

    def _allow_for_wrong_votes(self, distributions: Matrix, problem: Problem) -> Matrix:
        """Allow for all voters being wrong, which a method that sees only candidates cannot do.

        With m votes, 1/(m + 1)² of the probability is spread over all labels.
        """
        if problem.answers is None or self.uses_votes:
            return distributions
        wrong = 1 / (problem.answers.per_item(len(distributions))[:, None] + 1) ** 2
        wrong[problem.answers.items_with(len(distributions), sets=True)] = 0
        return (1 - wrong) * distributions + wrong * normalised(problem.possible.astype(float))


def dense_features(model: Arrays, features: Features) -> Matrix:
    """The features as a dense matrix, compressed as they were when `model` was fitted."""
    columns, projection = (model.get(name, np.empty(0)) for name in _COMPRESSION)
    return compressed(features, columns, projection)
