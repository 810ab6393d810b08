"""Ordinary tables are read unasked where a rival reading rests on little more than chance."""

import numpy as np
import pandas as pd
import pytest
from random_jobs import Job, found_in, published
from support import notes_of

from pll_core.readers.load import read
from pll_core.readers.records.choice_errors import ReadingError


def table_of(names, rows):
    cells = [list(map(int, row.split(","))) for row in rows.split()]
    return pd.DataFrame(cells, columns=names).rename("i{}".format).reset_index(names="item")


def assert_counts(table, names):
    dataset = read(table)
    assert set(dataset.labels) == set(names)
    assert dataset.summary()["answers"] == table[names].to_numpy().sum()
    return dataset


def test_usual_labels_head_counts_even_beside_a_column_of_words():
    names = ["yes", "no", "unsure"]
    table = table_of(names, "1,1,2 12,1,2 3,2,0 3,5,9 12,5,3 2,3,13 3,2,0 5,13,1")
    assert_counts(table.assign(site=["north", "south"] * 4), names)


def test_a_few_rows_of_many_votes_need_few_zeros():
    names = ["ash", "oak", "elm"]
    table = table_of(names, "21,4,25 21,4,0 8,7,30 8,2,15 47,5,3 23,3,1 46,1,6 31,3,0 47,6,3")
    assert "were read as counts of votes" in notes_of(assert_counts(table, names))


def test_two_rare_labels_are_no_annotators():
    names = ["ash", "oak", "elm"]
    rows = (
        "7,0,0 9,0,0 17,1,0 13,0,1 4,0,7 16,2,2 10,1,0 3,0,0 9,0,0 17,0,0 2,0,0 3,11,1 1,2,0 5,2,0 "
        "3,0,0 4,0,1 5,1,0 6,1,1 15,1,0 11,2,1 8,0,0 14,1,0 7,1,1 2,1,6 5,14,1 2,0,0 7,0,1 0,6,1 "
        "4,0,8 13,0,0 12,0,1 2,0,0 12,0,2 4,0,0 4,0,0 16,0,2 10,0,0 6,0,0 3,0,0 8,0,0"
    )
    assert_counts(table_of(names, rows), names)


@pytest.mark.parametrize(
    ("names", "rows"),
    [
        ("Ana Ben Cho Dee Eli", "10,0,0,0,1 0,0,0,0,3 0,5,9,9,9 0,0,0,0,1 0,0,6,0,0"),
        ("Ana Ben Cho Dee Eli hour", "0,1,3,3,3,20 0,1,0,0,1,12 0,6,6,6,1,20 2,0,0,0,0,22"),
        ("age posts kind", "60,1,3 61,5,3 22,32,2 24,1,1 25,37,1 26,0,1 63,4,3 40,9,2 33,7,2"),
    ],
)
def test_ratings_and_features_in_a_few_rows_are_not_taken_for_counts(names, rows):
    with pytest.raises(ReadingError):
        read(table_of(names.split(), rows))


def test_ticks_that_agree_beside_a_label_are_features_unless_it_sums_them_up():
    rng = np.random.default_rng(0)
    label = rng.integers(2, size=150)
    ticks = {n: (rng.random(150) < 0.8 - 0.6 * label) * 1 for n in ("fur", "tail", "wings")}
    table = pd.DataFrame({"item": range(150), "label": label} | ticks)
    dataset = read(table)
    assert (dataset.annotators, dataset.features.shape) == ((), (150, 3))
    assert "agree as annotators do" in notes_of(dataset)
    with pytest.raises(ReadingError):
        read(table.assign(label=1 - label))


def test_graded_features_and_an_age_beside_a_label_are_no_counts():
    rng = np.random.default_rng(0)
    label = rng.integers(1, 7, 300)
    chances = rng.choice([0.02, 0.5], (7, 20))[label]
    table = pd.DataFrame(
        rng.binomial(3, chances), columns=[a + "x" for a in "abcdefghijklmnopqrst"]
    )
    dataset = read(table.assign(age=rng.integers(8, 70, 300), label=label))
    assert (len(dataset.labels), dataset.features.shape) == (6, (300, 21))


def test_every_fully_labelled_set_of_the_papers_is_read_unasked(shared):
    for path in sorted((shared / "data/uci").glob("*.csv")):
        table = pd.read_csv(path)
        assert read(path).features.shape == (len(table), table.shape[1] - 1), path.name


def test_a_width_that_repeats_by_chance_names_no_item():
    for seed in range(12):
        rng = np.random.default_rng(seed)
        ticks = (rng.random((60, 4)) < [0.5, 0.2, 0.2, 0.2]) | np.eye(4, dtype=bool)[
            rng.choice(4, 60, p=[0.7, 0.1, 0.1, 0.1])
        ]
        table = pd.DataFrame(ticks * 1, columns=list("ABCD"))
        table.insert(0, "task", [f"i{row}.jpg" for row in range(60)])
        table[["width", "height"]] = rng.integers(10, 91, (60, 2))
        assert read(table).shape == (60, 4)


def test_a_person_who_is_always_right_votes_but_an_unknown_column_is_asked_about():
    job = Job(5, ["ash", "oak", "elm"], full=False)
    table = pd.DataFrame(job.votes).T.set_axis(range(len(job.people)), axis=1).add_prefix("lay_")
    table.insert(0, "Expert", pd.Series(job.truth))
    table = table.reset_index(names="item")
    dataset = read(table)
    assert len(dataset.annotators) == len(job.people) + 1
    assert '"Expert" votes, but' in notes_of(dataset)
    assert "Expert" not in read(table, columns={"truth": "Expert"}).annotators
    with pytest.raises(ReadingError):
        read(table.rename(columns={"Expert": "Soll"}))


def test_a_prefixed_column_is_a_label_though_it_alone_counts_above_one():
    names = ["label_ash", "label_oak", "label_elm"]
    dataset = read(table_of(names, "0,1,0 14,1,1"))
    assert (len(dataset.labels), dataset.summary()["answers"]) == (3, 17)


def test_a_label_that_no_column_ever_gives_does_not_sum_them_up():
    rng = np.random.default_rng(0)
    label = rng.choice(5, size=80, p=[0.4, 0.15, 0.15, 0.15, 0.15])
    sizes = {n: np.clip(label + rng.integers(3, size=80), 1, 5) for n in ("size", "weight")}
    dataset = read(pd.DataFrame({"item": range(80), "label": label} | sizes))
    assert (dataset.annotators, dataset.features.shape) == ((), (80, 2))


def test_people_who_happen_never_to_all_say_no_are_offered(write):
    files, votes = published("yes_no", 880056)
    with pytest.raises(ReadingError) as caught:
        read(path := write("a.csv", files["a.csv"]))
    assert votes in [found_in(read(path, **rival.keywords)) for rival in caught.value.rivals]
