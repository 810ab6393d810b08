"""Small simulated data, and views of a dataset that are easy to compare."""

import io
import threading
from pathlib import Path

import numpy as np
from PIL import Image

from pll_core import load
from pll_core.data.answers import Answers
from pll_core.data.dataset import Dataset

ROOT = Path(__file__).parents[1]
CASES = ROOT / "tests" / "fixtures" / "cases"
SAMPLES = ROOT / "sample_data"
VOTES_ONLY = ("majority", "dawid-skene", "bwa", "ebcc")
QUICK = {"pll-if-nn": {"epochs": 12, "learning_rate": 1e-3}}


def blobs(n=120, classes=4, spread=0.6, seed=0):
    """Features, candidate sets with one false label each, and the truth."""
    rng = np.random.default_rng(seed)
    truth = np.arange(n) % classes
    features = 2 * np.eye(classes, classes + 2)[truth] + rng.normal(0, spread, (n, classes + 2))
    candidates = np.eye(classes, dtype=bool)[truth]
    candidates[np.arange(n), (truth + rng.integers(1, classes, n)) % classes] = True
    return features, candidates, truth


def set_dataset(features, candidates, truth, **more):
    labels = tuple(f"c{c}" for c in range(candidates.shape[1]))
    items = tuple(f"i{row}" for row in range(len(truth)))
    return Dataset(
        items, labels, candidates, features, truth=tuple(labels[t] for t in truth), **more
    )


def crowd(skills, n=400, classes=4, votes=3, spread=0.9, seed=0, shares=None):
    """Simulated votes. A skill is a person's accuracy, or "constant" for always label 0."""
    rng = np.random.default_rng(seed)
    truth = rng.choice(classes, n, p=shares)
    features = 2 * np.eye(classes, classes + 2)[truth] + rng.normal(0, spread, (n, classes + 2))
    item = np.repeat(np.arange(n), votes)
    person = np.concatenate([rng.permutation(len(skills))[:votes] for _ in range(n)])
    label = np.array(
        [
            0
            if skills[p] == "constant"
            else (t + (rng.random() > skills[p]) * rng.integers(1, classes)) % classes
            for t, p in zip(truth[item], person, strict=True)
        ]
    )
    answers = Answers(item, person, np.ones(len(item)), np.arange(len(item)), label)
    names = tuple(f"w{p}" for p in range(len(skills)))
    return set_dataset(
        features, answers.tally(n, classes) > 0, truth, answers=answers, annotators=names
    )


def voted(table, truth):
    """A dataset without features from items x annotators of label numbers, with -1 for no vote."""
    item, person = np.nonzero(table >= 0)
    answers = Answers(item, person, np.ones(len(item)), np.arange(len(item)), table[item, person])
    candidates = answers.tally(len(truth), max(truth.max(), table.max()) + 1) > 0
    names = tuple(f"w{p}" for p in range(table.shape[1]))
    return set_dataset(None, candidates, truth, answers=answers, annotators=names)


def answered(truth, skills, classes, rng):
    """Items x annotators: the truth with each skill's chance, and otherwise another label."""
    shape = len(truth), np.shape(skills)[-1]
    wrong = rng.random(shape) > skills
    return (truth[:, None] + wrong * rng.integers(1, classes, shape)) % classes


def case(name):
    folder = CASES / name
    items = list(folder.glob("items.csv"))
    return load(folder / "votes.csv", items=items, truth=folder / "truth.csv")


def sets_of(dataset):
    labels = np.array(dataset.labels, dtype=object)
    return {
        item: set(labels[row]) for item, row in zip(dataset.items, dataset.candidates, strict=True)
    }


def votes_of(dataset):
    """{(item, annotator): labels} for named annotators."""
    answers, found = dataset.answers, {}
    for answer, label in zip(answers.answer, answers.label, strict=True):
        key = dataset.items[answers.item[answer]], dataset.annotators[answers.annotator[answer]]
        found.setdefault(key, set()).add(dataset.labels[label])
    return found


def counts_of(dataset):
    summary = dataset.summary()
    return summary["items"], summary["annotators"], summary["answers"], len(summary["labels"])


def notes_of(dataset):
    return " ".join(dataset.receipt.notes)


def png(colour="red", size=(20, 20), mode="RGB"):
    Image.new(mode, size, colour).save(stream := io.BytesIO(), "PNG")
    return stream.getvalue()


def hold_runs(monkeypatch, project):
    """Runs wait until the returned event is set."""
    may_end, add_run = threading.Event(), project.review.add_run
    monkeypatch.setattr(project.review, "add_run", lambda *a: may_end.wait(60) and add_run(*a))
    return may_end


def add_run(project, result):
    """Store a result that was made outside the project, and return its number."""
    return project.store.add_run(result, project.store.data().version)
