"""Simulated annotators who name shapes, and what the plain vote and `auto` make of their votes."""

from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from pll_core.analysis.annotators.quality import AnnotatorReport
from pll_core.analysis.more_votes import worth_a_vote
from pll_core.data.answers import Answers
from pll_core.data.dataset import Dataset
from pll_core.inference.pipeline import disambiguate
from pll_core.inference.result import Result
from pll_core.lessons.toy import LABELS
from pll_core.runtime.array_types import Indices, Mask, Vector

ITEMS, CAREFUL, MOST = 400, 4, 4  # `MOST` is the most careless annotators, and the most copiers
SKILL = {"careful": 0.8, "careless": 1 / len(LABELS), "copier": 0.5}
POOL, POOL_SKILL = 8, 0.7  # the annotators among whom further votes are bought
BUDGETS = range(0, 201, 40)


@dataclass(frozen=True, eq=False)
class Crowd:
    """`votes` is items x annotators, with -1 where there is none. `truth` only scores."""

    truth: Indices
    votes: Indices
    kinds: tuple[str, ...]

    @property
    def names(self) -> str:
        return "KLMNPQRSTUVW"[: len(self.kinds)]  # a question's options have the first letters

    @cached_property
    def dataset(self) -> Dataset:
        item, annotator = np.nonzero(self.votes >= 0)
        each, label = np.arange(len(item)), self.votes[item, annotator]
        answers = Answers(item, annotator, np.ones(len(item)), each, label)
        ids = tuple(f"{row:03}" for row in range(len(self.votes)))
        tally = answers.sparse_tally(len(ids), len(LABELS))
        return Dataset(ids, LABELS, tally, answers=answers, annotators=tuple(self.names))

    @cached_property
    def model(self) -> Result:
        return disambiguate(self.dataset)

    @cached_property
    def majority(self) -> Result:
        return disambiguate(self.dataset, "majority")

    @cached_property
    def report(self) -> AnnotatorReport:
        return AnnotatorReport(self.model)

    def accuracy(self, result: Result) -> float:
        return float((result.fit.labels == self.truth).mean())

    def agreement(self, labels: Indices) -> Vector:
        """For each annotator, the share of their votes that equal these labels."""
        return (self.votes == labels[:, None]).sum(axis=0) / (self.votes >= 0).sum(axis=0)

    def of_kind(self, kind: str) -> Mask:
        return np.array(self.kinds) == kind


def _answers(truth: Indices, skill: float, people: int, rng: np.random.Generator) -> Indices:
    """Items x people who are right this often, and otherwise give any other label."""
    shape = len(truth), people
    slips = rng.integers(1, len(LABELS), shape) * (rng.random(shape) >= skill)
    return (truth[:, None] + slips) % len(LABELS)


@lru_cache(maxsize=128)
def mixed_crowd(careless: int, copiers: int, draw: int) -> Crowd:
    """Everyone answers every item. The copiers all hand in the answers of one source."""
    rng = np.random.default_rng([draw, 4])
    truth = rng.integers(len(LABELS), size=ITEMS)
    votes = np.hstack(
        [
            _answers(truth, SKILL["careful"], CAREFUL, rng),
            _answers(truth, SKILL["careless"], MOST, rng)[:, :careless],
            _answers(truth, SKILL["copier"], 1, rng).repeat(copiers, axis=1),
        ]
    )
    kinds = np.repeat(list(SKILL), [CAREFUL, careless, copiers])
    order = rng.permutation(len(kinds))
    return Crowd(truth, votes[:, order], tuple(kinds[order].tolist()))


@dataclass(frozen=True, eq=False)
class Purchase:
    """A crowd, and the crowds after each of `BUDGETS` further votes, one to an item."""

    before: Crowd
    chosen: list[Crowd]
    at_random: list[Crowd]


@lru_cache(maxsize=32)
def purchase(votes_each: int, draw: int) -> Purchase:
    rng = np.random.default_rng([draw, 5])
    truth = rng.integers(len(LABELS), size=ITEMS)
    answers = _answers(truth, POOL_SKILL, POOL, rng)
    turn = rng.permuted(np.tile(np.arange(POOL), (ITEMS, 1)), axis=1)

    def with_more(rows: Indices) -> Crowd:
        asked = votes_each + np.isin(np.arange(ITEMS), rows)
        return Crowd(truth, np.where(turn < asked[:, None], answers, -1), ("careful",) * POOL)

    before = with_more(np.arange(0))
    orders = worth_a_vote(before.model, ITEMS, np.ones(ITEMS, bool)), rng.permutation(ITEMS)
    after = ([before, *(with_more(order[:n]) for n in BUDGETS[1:])] for order in orders)
    return Purchase(before, *after)
