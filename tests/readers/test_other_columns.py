"""The columns that stand beside the votes in published tables do not mislead the reading."""

import numpy as np
import pandas as pd
import pytest
from random_jobs import Job, found_in, wide_with_majority
from support import notes_of

from pll_core.readers.load import read
from pll_core.readers.records.choice_errors import ReadingError

TREES, PEOPLE, SIZE = ["ash", "oak", "elm"], ["Ana", "Ben", "Cho", "Dee"], 100


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def wide_of(rng, names=PEOPLE, labels=TREES):
    truth = rng.choice(labels, SIZE)
    votes = {n: np.where(rng.random(SIZE) < 0.7, truth, rng.choice(labels, SIZE)) for n in names}
    return pd.DataFrame({"item": [f"i{row}" for row in range(SIZE)]} | votes)


def long_of(rng, labels=TREES):
    return wide_of(rng, labels=labels).melt("item", var_name="annotator", value_name="label")


def counts_of(rng, fewest, most):
    shares = np.full((3, 3), 0.05) + 0.85 * np.eye(3)
    rows = rng.multinomial(rng.integers(fewest, most, SIZE), shares[rng.integers(3, size=SIZE)])
    return pd.DataFrame(rows, columns=TREES).rename("i{}".format).reset_index(names="item")


def offered(table):
    """What each of the readings gives between which the user is asked to choose."""
    with pytest.raises(ReadingError) as caught:
        read(table)
    return [read(table, **rival.keywords) for rival in caught.value.rivals]


def test_the_author_of_an_item_is_no_annotator(rng):
    authors = rng.integers(1000, 1030, SIZE)
    assert read(wide_of(rng).assign(user_id=authors)).annotators == tuple(PEOPLE)
    lists = pd.DataFrame({"user_id": authors, "raw": wide_of(rng)[PEOPLE].to_numpy().tolist()})
    assert read(lists.reset_index(names="id")).summary()["answers"] == 400
    counts = counts_of(rng, 5, 6)
    assert found_in(read(counts.assign(user_id=authors))) == found_in(read(counts))


def test_a_user_who_answers_repeating_items_is_one_beside_features_that_agree(rng):
    table = long_of(rng).rename(columns={"annotator": "user_id"})
    ticks = np.tile(rng.integers(2, size=SIZE), 4)
    assert read(table.assign(fur=ticks, tail=ticks)).annotators == tuple(PEOPLE)


def test_the_users_of_a_form_are_its_annotators(rng):
    form = wide_of(rng).set_index("item").T.reset_index(names="Username")
    assert read(form.assign(id=range(4))).annotators == tuple(PEOPLE)


def test_what_all_copies_of_a_table_share_is_no_answer(rng, write):
    table = wide_of(rng)
    shown = table[["item"]].assign(
        user_id=rng.integers(30, size=SIZE), category=table["Ana"].str[0]
    )
    copies = {p: shown.assign(mine=table[p]).sample(frac=1, random_state=len(p)) for p in PEOPLE}
    paths = [write(f"{person}.csv", own.to_csv(index=False)) for person, own in copies.items()]
    assert found_in(read(paths)) == found_in(read(table))


def test_words_in_a_cell_are_votes_if_they_are_few_and_repeat(rng):
    table = wide_of(rng)
    spaced = table[["item"]].assign(labels=table[PEOPLE].agg(" ".join, axis=1))
    assert read(spaced).summary()["answers"] == 400
    assert "old ash" in read(table[["item"]].assign(label="old " + table["Ana"])).labels


@pytest.mark.parametrize("name", ["Worker.ID", "ResponseId"])
def test_annotators_as_r_and_forms_name_them(rng, name):
    table = long_of(rng)
    aged = table.assign(age=table["annotator"].map({"Ana": 20, "Ben": 31, "Cho": 42, "Dee": 53}))
    assert found_in(read(aged.rename(columns={"annotator": name}))) == found_in(read(table))


def test_a_category_and_a_rare_comment_stand_beside_long_votes(rng):
    table = long_of(rng)
    comments = [f"it was hard to see the leaves in take {n}" * (n % 25 < 2) for n in range(400)]
    fuller = table.assign(category=np.tile(rng.choice(["park", "wood"], SIZE), 4), comment=comments)
    assert found_in(read(fuller)) == found_in(read(table))


def test_what_never_changes_for_a_person_is_not_their_label(rng):
    table = long_of(rng).set_axis(["clip", "subject_id", "heard"], axis=1)
    table["category"] = np.tile(rng.choice(["park", "wood"], SIZE), 4)
    assert (SIZE, len(TREES)) in [dataset.shape for dataset in offered(table)]


def test_answers_under_two_conditions_are_not_merged_unasked(rng):
    first = long_of(rng)
    second = first.assign(label=first["label"].where(rng.random(400) < 0.7, "oak"))
    table = pd.concat([first.assign(scanner="old"), second.assign(scanner="new")])
    assert {len(dataset.items) for dataset in offered(table)} == {SIZE, 2 * SIZE}


def test_a_second_series_that_agrees_with_the_experts_is_offered(rng):
    names = ["expert 1", "expert 2", "novice 1", "novice 2"]
    assert {d.annotators for d in offered(wide_of(rng, names))} == {(*names,), (*names[:2],)}


def test_numbers_that_agree_with_nobody_do_not_vote_unasked(rng):
    table = wide_of(rng, labels=[1, 2, 3]).assign(site=rng.integers(1, 4, SIZE))
    assert tuple(PEOPLE) in [dataset.annotators for dataset in offered(table)]


def test_a_rater_s_number_may_stand_inside_the_name(rng):
    names = ["rater1_score", "rater2_score", "rater3_score"]
    table = wide_of(rng, names, [1, 2, 3]).assign(tags=rng.choice(["a|b", "b|c", "a"], SIZE))
    assert read(table).annotators == tuple(names)


def test_columns_of_names_may_be_lettered(rng):
    table = wide_of(rng, ["hate_G1", "hate_G2", "hate_G3"], [0, 1])
    who = rng.permuted(np.tile(PEOPLE, (SIZE, 1)), axis=1)[:, :3]
    table[["annotator_G1", "annotator_G2", "annotator_G3"]] = who
    assert set(read(table).annotators) == set(PEOPLE)


@pytest.mark.parametrize(("name", "low", "high"), [("shares", 0, 8), ("reply", 0, 2)])
def test_other_numbers_beside_nearly_steady_counts_are_not_labels_unasked(rng, name, low, high):
    counts = counts_of(rng, 45, 56)
    table = counts.assign(**{name: rng.integers(low, high, SIZE)})
    assert found_in(read(counts)) in map(found_in, offered(table))


def test_a_batch_number_that_is_never_0_counts_no_votes(rng):
    table = wide_of(rng, labels=[0, 1, 2]).assign(Ben=rng.integers(3, size=SIZE))
    table = table[["item", "Ana", "Ben"]].assign(batch=rng.integers(1, 5, SIZE))
    assert offered(table)


def test_numbered_labels_that_often_all_say_no_are_no_candidates(rng):
    names = ["label_1", "label_2", "label_3"]
    truth = rng.random(SIZE) < 0.4
    table = pd.DataFrame({n: (truth ^ (rng.random(SIZE) < 0.3)) * 1 for n in names})
    assert read(table.reset_index(names="id")).annotators == tuple(names)


def test_flags_do_not_take_the_place_of_counts(rng):
    counts = counts_of(rng, 45, 56)
    table = counts.assign(seen=rng.random(SIZE) < 0.5, valid=True)
    assert found_in(read(table)) == found_in(read(counts))


def test_counts_are_offered_beside_a_category(rng):
    counts = counts_of(rng, 45, 56)
    table = counts.assign(category=rng.choice(["park", "wood"], SIZE))
    assert found_in(read(counts)) in map(found_in, offered(table))


def test_large_counts_are_not_the_ids_of_long_votes(rng):
    shares = np.array([np.roll([0.2, 0.6, 0.2, 0, 0, 0, 0], n)[1:6] for n in range(5)])
    shares /= shares.sum(axis=1, keepdims=True)
    rows = rng.multinomial(rng.integers(100, 121, 300), shares[rng.integers(5, size=300)])
    table = pd.DataFrame(rows, columns=["c1", "c2", "c3", "c4", "c5"]).assign(n=rows.sum(axis=1))
    dataset = read(table.rename("i{}.jpg".format).reset_index(names="image_name"))
    assert (len(dataset.items), dataset.summary()["answers"]) == (300, rows.sum())


def test_boxes_beside_a_choice_of_two_are_no_labels(rng):
    votes = long_of(rng, ["yes", "no"])
    table = pd.get_dummies(votes, columns=["label"], prefix="", prefix_sep="", dtype=int)
    assert found_in(read(table.assign(flagged=rng.integers(2, size=400)))) == found_in(read(votes))


@pytest.mark.parametrize("seed", [771, 2801, 4886])
def test_a_majority_that_equals_one_person_is_asked_about(write, seed):
    files, votes = wide_with_majority(Job([seed, 4]))
    assert votes in map(found_in, offered(write("a.csv", files["a.csv"])))


def test_an_annotator_called_majority_gets_a_note(rng):
    assert '"majority" votes as an' in notes_of(read(long_of(rng).replace("Dee", "majority")))


@pytest.mark.parametrize(("mark", "missing"), [("#NULL!", None), ("k.A.", ["k.A."])])
def test_a_mark_among_ratings_with_decimals_is_no_answer(rng, mark, missing):
    table = wide_of(rng, labels=["1,5", "2,0", "2,5"])
    table.loc[::5, "Ben"] = mark
    assert read(table, missing=missing).summary()["answers"] == 380


@pytest.mark.parametrize(
    "columns",
    [
        {"age": [60, 57, 22, 55, 31], "posts": [5, 46, 0, 10, 6], "Klasse": [1, 0, 2, 2, 1]},
        {"Ana": "10001", "Ben": "10101", "Cho": "01001", "label": "10001"},
        {
            "edit": ["cat", "dog", "cat", "hat", "dog"],
            "grades": [32110, 21000, 33210, 11000, 22100],
        },
    ],
)
def test_a_few_rows_that_could_be_either_are_asked_about(columns):
    with pytest.raises(ReadingError):
        read(pd.DataFrame({"item": list("abcde")} | {n: list(c) for n, c in columns.items()}))
