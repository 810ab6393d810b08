"""Evidence from votes: a confusion matrix per annotator, judged without the item in question."""

import numpy as np
from scipy import sparse
from scipy.special import expit

from pll_core.arrays import Indices, Mask, Matrix, Vector
from pll_core.dataset import ANONYMOUS, Answers
from pll_core.numerics.probability import normalised, softmax

ASSUMED_ACCURACY = 0.75  # where nothing can measure it
_SHRINKAGES = (2.0, 5.0, 12.0, 30.0, 80.0, 250.0)
_TUNING_ROUNDS = (2, 3, 5)
_CROWD_PRIOR = 100.0  # answers' worth of belief that the crowd's mistakes are spread evenly
_SKILL_PRIOR = 20.0  # answers' worth of belief that a person is as good as the crowd
_ANCHOR = 0.1
_CROWD_BIAS = 0.35  # how far, in log share, a crowd typically over- or under-uses a label


def assumed_confusion(is_chosen: Mask, accuracy: float = ASSUMED_ACCURACY) -> Matrix:
    """p(chosen label | each truth) if mistakes are spread evenly. One row per chosen label."""
    return np.where(is_chosen, accuracy, (1 - accuracy) / max(is_chosen.shape[1] - 1, 1))


class _Sums:
    """Adds up the rows that share a key."""

    def __init__(self, keys: Indices, size: int | None = None) -> None:
        self.index = keys if size else np.unique(keys, return_inverse=True)[1]
        shape = (size or self.index.max(initial=0) + 1, len(keys))
        cells = (self.index, np.arange(len(keys)))
        self._matrix = sparse.csr_array((np.ones(len(keys)), cells), shape=shape)

    def __call__(self, rows: Matrix) -> Matrix:
        return self._matrix @ rows

    def shared(self, rows: Matrix) -> Matrix:
        """For each row, the sum of all rows with its key."""
        return self(rows).take(self.index, axis=0)


class AnnotatorModel:
    """p(answer | true label) for every answer and every label.

    A person's confusion matrix is shrunk toward the crowd's, scaled by that person's accuracy.
    The amount of shrinkage is the one that best predicts each answer from the item's other
    evidence. An item's own answers are left out of every count that judges them. A set-valued
    answer is read as a best guess hidden among the chosen labels. Anonymous answers use the
    crowd's matrix.
    """

    def __init__(self, answers: Answers, n_items: int, n_labels: int) -> None:
        self.answers, self.n_labels = answers, n_labels
        self.per_item = answers.per_item(n_items)
        self.shrinkage = _SHRINKAGES[2]
        self.accuracy = ASSUMED_ACCURACY
        self._updates = 0
        self.log_likelihood = np.zeros((len(answers), n_labels))
        tally = answers.tally(n_items, n_labels, split=True)
        self.start = normalised(tally + 0.1 / n_labels)
        # Arrays below have one row per chosen label.
        self._item, person = answers.item[answers.answer], answers.annotator[answers.answer]
        self._named = (person != ANONYMOUS)[:, None]
        self._count = answers.count[answers.answer, None]
        self._is_chosen = answers.label[:, None] == np.arange(n_labels)
        self._guess = 1 / answers.sizes[answers.answer, None]
        self._by_label = _Sums(answers.label, n_labels)
        self._by_item_and_label = _Sums(self._item * n_labels + answers.label)
        self._by_person_and_label = _Sums(person * n_labels + answers.label)
        self._by_answer = _Sums(answers.answer)
        self._answers_by_person = _Sums(answers.annotator)
        self._answers_by_item = _Sums(answers.item, n_items)

    @property
    def has_overlap(self) -> bool:
        """Whether any item has two answers, without which agreement cannot be measured."""
        return bool((self.per_item > 1).any())

    def evidence(self) -> Matrix:
        """The log-likelihood of each item's answers, items x labels."""
        return self._answers_by_item(self.answers.count[:, None] * self.log_likelihood)

    def label_frequencies(self) -> Vector:
        """How common each true label is, judged from the votes alone.

        The mean of two estimates: the votes' shares, with each person weighted by how telling
        their answers are and evenly spread mistakes partly undone; and a few steps of maximum
        likelihood under the confusion matrices. Crowds also favour some labels, so differences no
        larger than such a bias are shrunk away, in the manner of James and Stein.
        """
        answers, people, n_labels = self.answers, self._answers_by_person, self.n_labels
        telling = np.maximum((softmax(self.log_likelihood) ** 2).sum(axis=1) - 1 / n_labels, 1e-3)
        weight = people.shared(telling) / people.shared(np.ones(len(answers)))
        shares = self._by_label((weight * answers.count / answers.sizes)[answers.answer]) + 1e-3
        shares /= shares.sum()
        stray = (1 - self.accuracy) / max(n_labels - 1, 1)
        cleaned = np.maximum(shares - stray, 0.2 * shares * max(self.accuracy - stray, 0.01))
        evidence, likeliest = self.evidence(), self.start.mean(axis=0)
        for _ in range(4):
            likeliest = softmax(evidence + np.log(likeliest + 1e-12)).mean(axis=0)
        logs = np.log((shares + cleaned / cleaned.sum() + 2 * likeliest) / 4)
        bias = _CROWD_BIAS**2 * max(n_labels - 3, 0) / max(n_labels - 1, 1)
        return softmax(logs[None] * logs.var() / (logs.var() + bias + 1e-12))[0]

    def assume(self) -> None:
        """Take every answer to be right with the assumed accuracy."""
        self.log_likelihood = np.log(self._by_answer(assumed_confusion(self._is_chosen)))

    def update(self, distributions: Matrix, prior: Matrix) -> None:
        """Re-estimate from the current label distributions. `prior` holds the features' logits."""
        # Few votes cannot refute a confusion matrix that merely renames the features' clusters.
        # Keeping a little of the raw votes in the counts stops that drift.
        anchor = _ANCHOR / np.maximum(self.per_item, 1)[:, None] ** 2
        belief = (1 - anchor) * distributions + anchor * self.start
        of_answer = self.answers.count[:, None] * belief.take(self.answers.item, axis=0)
        of_choice = self._count * belief.take(self._item, axis=0) * self._guess
        expected = self._expected_confusion(belief, of_choice)
        chose = self._named * (self._by_person_and_label.shared(of_choice) - of_choice)
        saw = self._answers_by_person.shared(of_answer) - of_answer
        saw = self._named * saw.take(self.answers.answer, axis=0)

        def confusion(shrinkage: float) -> Matrix:
            return np.maximum((chose + shrinkage * expected) / (saw + shrinkage), 1e-12)

        self._updates += 1
        if self._updates in _TUNING_ROUNDS:
            at = _SHRINKAGES.index(self.shrinkage)
            nearby = _SHRINKAGES[max(at - 1, 0) : at + 2]
            self.shrinkage = max(nearby, key=lambda s: self._held_out_fit(confusion(s), prior))
        chances = confusion(self.shrinkage)
        likelihood = self._by_answer(chances)
        self.log_likelihood = np.log(likelihood)
        if len(chances) > len(likelihood):
            self._guess = chances / likelihood.take(self.answers.answer, axis=0)

    def _expected_confusion(self, belief: Matrix, of_choice: Matrix) -> Matrix:
        """The crowd's p(chosen label | each truth), tilted by the person's own accuracy."""
        answers, label = self.answers, self.answers.label
        counts = self._by_label(of_choice)  # chosen x true
        accuracy = (np.trace(counts) + 2 * ASSUMED_ACCURACY) / (answers.count.sum() + 2)
        self.accuracy = float(accuracy)
        even = assumed_confusion(self._is_chosen, accuracy)
        own = self.per_item[:, None] * belief
        totals = counts.sum(axis=0) - own + _CROWD_PRIOR
        others = counts.take(label, axis=0) - self._by_item_and_label.shared(of_choice)
        crowd = (others + _CROWD_PRIOR * even) / totals.take(self._item, axis=0)

        hits = of_choice[self._is_chosen]
        own_hits = np.bincount(self._item * self.n_labels + label, hits, minlength=belief.size)
        right = np.diag(counts) - own_hits.reshape(belief.shape) + _CROWD_PRIOR * accuracy
        right = (right / totals).take(self._item, axis=0)
        hits, people = self._by_answer(hits), self._answers_by_person
        skill = (people.shared(hits) - hits + _SKILL_PRIOR * accuracy) / (
            people.shared(answers.count) - answers.count + _SKILL_PRIOR
        )
        odds = skill / (1 - skill) * (1 - accuracy) / accuracy
        tilt = np.where(self._named, odds[answers.answer, None], 1)
        return crowd * np.where(self._is_chosen, tilt, 1) / (right * (tilt - 1) + 1)

    def _held_out_fit(self, chances: Matrix, prior: Matrix) -> float:
        """The log-probability of each answer given the item's features and other answers."""
        likelihood = self._by_answer(chances)
        logs = np.log(likelihood)
        total = prior + self._answers_by_item(self.answers.count[:, None] * logs)
        rest = softmax(total.take(self.answers.item, axis=0) - logs)
        return float((self.answers.count * np.log(np.einsum("ij,ij->i", rest, likelihood))).sum())


def discount_agreement(distributions: Matrix, accuracy: float) -> Matrix:
    """Lower each leading label's log-odds x > 0 to 3 log(1 + 0.8 accuracy² x / 3).

    The model multiplies witnesses as if independent, but on a hard item people and features go
    wrong together, the more so in a weak crowd. No label and no ranking by confidence changes.
    """
    rows, best = np.arange(len(distributions)), distributions.argmax(axis=1)
    others = distributions.copy()
    others[rows, best] = 0
    rest: Vector = others.sum(axis=1)
    sure = (rest > 0) & (rest < 0.5)
    log_odds = np.log1p(-rest[sure]) - np.log(rest[sure])
    kept = expit(3 * np.log1p(0.8 * accuracy**2 * log_odds / 3))
    result = distributions.copy()
    result[sure] = others[sure] / rest[sure, None] * (1 - kept)[:, None]
    result[rows[sure], best[sure]] = kept
    return result
