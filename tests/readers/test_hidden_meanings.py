"""Shares, marks, truth, ids and questions that look like something else."""

import json
from collections import Counter

import numpy as np
import pandas as pd
import pytest
from random_jobs import Job, found_in
from support import notes_of

from pll_core import InputError
from pll_core.readers.load import read
from pll_core.readers.records.choice_errors import ReadingError

TREES = ["oak", "ash", "elm"]


def votes(labels=TREES, people=5, items=60, skill=0.7, seed=0):
    """The true labels, and a table of items x people."""
    rng = np.random.default_rng(seed)
    truth = rng.choice(labels, items)
    noise = rng.choice(labels, (items, people))
    given = np.where(rng.random((items, people)) < skill, truth[:, None], noise)
    names = ["Ana", "Ben", "Cho", "Dee", "Eli", *(f"p{n}" for n in range(people - 5))][:people]
    return truth, pd.DataFrame(given, [f"i{n}" for n in range(items)], names).rename_axis("item")


def named(table):
    cells = table.stack().dropna()
    return Counter((item, who, str(label)) for (item, who), label in cells.items())


def anonymous(table):
    return Counter((item, "", label) for item, _, label in named(table))


def tally(table):
    return pd.DataFrame({label: (table == label).sum(axis=1) for label in TREES})


def offered(source):
    """The datasets that the rivals give. The source must not be read unasked."""
    with pytest.raises(ReadingError) as caught:
        read(source)
    return [read(source, **rival.keywords) for rival in caught.value.rivals]


def with_gaps(table, seed=1):
    skips = np.random.default_rng(seed).integers(table.shape[1], size=len(table))
    return table.astype(object).mask(skips[:, None] == np.arange(table.shape[1]))


@pytest.mark.parametrize("people", [5, 7])
@pytest.mark.parametrize(
    "written",
    [
        lambda shares: shares.round(3),
        lambda shares: (100 * shares).round().astype(int),
        lambda shares: shares.map("{:.1%}".format),
        lambda shares: shares.rename_axis(columns="label").stack().rename("fraction"),
        lambda shares: shares.assign(label=shares.idxmax(axis=1)),
        lambda shares: pd.DataFrame({"soft": shares.to_dict("records")}, shares.index),
    ],
)
def test_shares_become_the_votes_behind_them(write, people, written):
    _, table = votes(people=people)
    dataset = read(write("a.csv", written(tally(table) / people).to_csv()))
    assert found_in(dataset) == anonymous(table)
    assert f"{people} votes an item" in notes_of(dataset)
    assert dataset.features is None


def test_shares_go_by_each_items_total(write):
    table = votes(people=9)[1]
    table.iloc[::2, 5:] = None
    counts = tally(table)
    shares = counts.div(total := counts.sum(axis=1), axis=0).round(3).assign(NVOTE=total)
    assert found_in(read(write("a.csv", shares.to_csv()))) == anonymous(table)
    renamed = shares.rename(columns={"NVOTE": "asked"})
    assert found_in(read(renamed, columns={"count": "asked"})) == anonymous(table)
    one = read(write("b.csv", shares[["oak", "NVOTE"]].to_csv()))
    assert found_in(one) == anonymous(table.replace(["ash", "elm"], "not oak"))


def test_shares_of_no_known_number_are_refused_and_stay_features_beside_labels(write):
    truth, table = votes()
    shares = pd.DataFrame(np.random.default_rng(0).dirichlet([1] * 3, 60), table.index, TREES)
    with pytest.raises(InputError, match="how many votes an item had"):
        read(write("a.csv", shares.round(4).to_csv()), layout="indicator")
    assert read(write("b.csv", shares.assign(label=truth).to_csv())).features.shape == (60, 3)


@pytest.mark.parametrize(("labels", "mark"), [([1, 2, 3, 4], 0), ([0, 1, 2], 9), (TREES, 0)])
def test_a_number_that_nobody_agrees_on_may_mean_no_answer(write, labels, mark):
    table = with_gaps(votes(labels)[1])
    wide = table.fillna(mark).add_prefix("rater_")
    long = wide.rename_axis(columns="annotator").stack().rename("label")
    for source in (write("a.csv", wide.to_csv()), write("b.csv", long.to_csv())):
        assert found_in(offered(source)[0]) == named(table.add_prefix("rater_"))


@pytest.mark.parametrize(("labels", "mark"), [([0, 1, 2], -2), ([1, 2, 3], "x"), (TREES, "k.A.")])
def test_any_mark_that_fills_a_wide_tables_gaps_gets_a_question(labels, mark):
    table = with_gaps(votes(labels)[1]).add_prefix("rater_")
    assert found_in(offered(table.fillna(mark))[0]) == named(table)


def test_thirds_beside_quarters_are_not_twelfths():
    table = votes(people=4)[1]
    table.iloc[::2, 0] = None
    with pytest.raises(InputError, match="how many votes an item had"):
        read(tally(table).div(table.count(axis=1), axis=0), layout="indicator")


def test_counts_with_a_row_per_label(write):
    table = votes(items=20)[1]
    path = write("a.csv", tally(table).T.rename_axis("label").to_csv())
    assert found_in(offered(path)[0]) == anonymous(table)


@pytest.mark.parametrize("names", ["label label2 label3", "label label.1 label.2"])
def test_a_series_of_voters_may_start_without_a_number(names):
    table = votes(people=3)[1].set_axis(names.split(), axis=1)
    assert named(table) in map(found_in, read_or_offered(table))


def test_the_label_that_people_were_shown_is_not_taken_for_their_answer():
    table = votes(["yes", "no"])[1]
    long = table.rename_axis(columns="worker").stack().rename("is_correct").reset_index()
    with pytest.raises(InputError, match="several questions"):
        read(long := long.assign(label=np.repeat(TREES, 100)))
    assert found_in(read(long, question="is_correct")) == named(table)


@pytest.mark.parametrize("labels", [[0, 1, 2, 3], ["NA", "EU", "AS"], ["none", "mild"]])
def test_a_mark_that_people_agree_on_is_a_label(write, labels):
    table = votes(labels)[1]
    assert found_in(read(write("a.csv", table.to_csv()))) == named(table)


@pytest.mark.parametrize("gaps", [False, True])
def test_an_unnamed_truth_column_is_offered_as_the_truth(write, gaps):
    truth, table = votes(items=150, skill=0.6)
    table = with_gaps(table) if gaps else table
    outcomes = offered(write("a.csv", table.assign(Befund=truth).to_csv()))
    assert (named(table), tuple(truth)) in [(found_in(own), own.truth) for own in outcomes]


def test_an_unnamed_truth_column_in_numbers_is_no_feature():
    truth, table = votes([1, 2, 3])
    beside = pd.DataFrame({"Befund": truth, "floor": np.arange(60) % 3 + 1}, table.index)
    long = table.rename_axis(columns="annotator").stack().rename("label").reset_index()
    dataset = read(long.join(beside, on="item"))
    assert dataset.feature_names == ("floor",)
    assert '"Befund" agrees with the votes like the truth' in notes_of(dataset)


@pytest.mark.parametrize("role", ["truth", "gold"])
def test_known_labels_in_numbers_are_matched_with_words_or_refused(role):
    truth, table = votes()
    numbers = pd.Series(truth, table.index).map({"oak": 7, "ash": 2, "elm": 4})
    dataset = read(table, **{role: numbers})
    assert (getattr(dataset, role), dataset.labels) == (tuple(truth), ("ash", "elm", "oak"))
    assert '2 as "ash"' in notes_of(dataset)
    with pytest.raises(InputError, match="not clear which is which"):
        read(table, **{role: pd.Series(np.arange(60) % 3, table.index)})


def test_an_id_of_three_columns_is_found_among_people_who_seldom_meet_twice():
    table = votes(items=90, skill=0.8)[1]
    rng, rows = np.random.default_rng(0), []
    for n, given in enumerate(table.to_numpy()):
        place = {"item": f"d{n // 6}", "page": n // 3 % 2, "line": n % 3}
        people = rng.choice(150, 5, replace=False)
        rows += [
            place | {"worker": f"w{p}", "label": v} for p, v in zip(people, given, strict=True)
        ]
    assert [len(own.items) for own in offered(pd.DataFrame(rows))] == [90, 15]


@pytest.mark.parametrize("question", ["How well do you know trees?", "Vorwissen"])
def test_a_question_about_the_person_is_offered_as_no_item(question):
    table = votes([1, 2, 3, 4, 5], people=30, items=10, skill=0.8)[1]
    table.index = [f"a tree by the {place * 3} road" for place in "abcdefghij"]
    form = table.T.rename_axis("rater").reset_index()
    form.insert(1, question, np.arange(30) % 5 + 1)
    assert found_in(offered(form)[0]) == named(table)


def test_a_grid_of_yes_and_no_in_a_form_is_not_a_table_of_ticks():
    table = votes(["Yes", "No"], people=25, items=12)[1]
    form = table.T.rename(columns="Is it a tree? [{}]".format).rename_axis("Name").reset_index()
    form.insert(0, "Timestamp", [f"2024/03/{day + 1:02} 10:00:00" for day in range(25)])
    assert named(table) in map(found_in, read_or_offered(form))


def read_or_offered(source):
    try:
        return [read(source)]
    except ReadingError:
        return offered(source)


def test_a_column_that_says_whether_people_agree_neither_votes_nor_is_a_label():
    table = votes([0, 1], people=2)[1]
    outcomes = read_or_offered(table.assign(same=(table.Ana == table.Ben) * 1))
    assert found_in(outcomes[0]) == named(table)


def test_a_row_for_every_label_counts_only_where_it_is_ticked():
    job = Job(3, TREES)
    rows = [(i, p, own, int(own == label)) for i, p, label in job.each() for own in TREES]
    frame = pd.DataFrame(rows, columns=["item", "annotator", "label", "value"])
    assert job.named() in map(found_in, offered(frame))


@pytest.mark.parametrize("mark", ["", "#", "\n"])
def test_votes_joined_by_other_marks_or_none(mark):
    table = votes(["Y", "N"])[1]
    outcomes = read_or_offered(table.agg(mark.join, axis=1).to_frame("judgements"))
    assert anonymous(table) in map(found_in, outcomes)


def test_the_receipt_counts_votes_and_not_the_cells_that_hold_them():
    counts = tally(votes()[1])
    counts.iloc[0] = 0
    assert "Answers: 296 read, 295 used.\n  dropped, empty: 1" in str(read(counts).receipt)


def test_labels_that_look_like_ticks_or_like_the_truth(write):
    sets = read(write("a.csv", "id,candidate_1,candidate_2\na,yes,no\nb,no,\nc,yes,\n"))
    assert (sets.labels, sets.candidates.tolist()) == (("no", "yes"), [[1, 1], [1, 0], [0, 1]])
    for header in ("label_true,label_false", "true,false"):
        ticks = read(write("b.csv", f"id,{header}\na,1,0\nb,1,1\nc,0,1\n"))
        assert (ticks.labels, ticks.candidates.sum()) == (("false", "true"), 4)


def test_a_record_per_annotator_with_their_items_inside(write):
    table = votes()[1]
    records = [
        {"name": who, "annotations": [{"path": i, "class_label": v} for i, v in own.items()]}
        for who, own in table.items()
    ]
    assert found_in(offered(write("a.json", json.dumps(records)))[0]) == named(table)


def test_the_annotations_among_other_lists_of_a_json_file(write):
    table = votes()[1]
    rows = [{"image_id": i, "rater_id": who, "category": v} for i, who, v in named(table)]
    others = {"images": [{"id": i} for i in table.index], "categories": [{"name": "oak"}]}
    dataset = read(write("a.json", json.dumps(others | {"annotations": rows})))
    assert found_in(dataset) == named(table)


def test_records_in_a_cell_or_in_blocks_of_lines_are_not_taken_for_votes(write):
    fields = [
        (i, f"{who}; {v}; {v}; A:{n % 7}; V:{n % 5}")
        for n, (i, who, v) in enumerate(named(votes()[1]))
    ]
    cells = "FileName,Detail\n" + "\n".join(map(",".join, fields))
    lines = (f"{i}; o; o; A:1; V:1\n" * (n % 5 == 0) + own for n, (i, own) in enumerate(fields))
    for name, content in (("a.csv", cells), ("b.txt", "\n".join(lines))):
        with pytest.raises(InputError):
            read(write(name, content))


def test_a_field_that_the_cells_lack_is_refused_beside_repeating_ids(write):
    rows = ({"id": i, "user": who, "given": {"tree": {v: "1"}}} for i, who, v in named(votes()[1]))
    path = write("a.jsonl", "\n".join(map(json.dumps, rows)))
    roles = {"item": "id", "annotator": "user", "label": "given.tree"}
    assert found_in(read(path, columns=roles)) == named(votes()[1])
    with pytest.raises(InputError, match=r"given\.bush"):
        read(path, columns=roles | {"label": "given.bush"})


def test_a_reason_for_each_answer_is_not_the_items_text():
    table = votes()[1]
    rows = [(i, v, f"I think so since {who} saw {i} last week") for i, who, v in named(table)]
    dataset = read(pd.DataFrame(rows, columns=["item", "label", "utterance"]))
    assert (found_in(dataset), dataset.texts) == (anonymous(table), None)


def test_a_prodigy_review_says_that_it_lacks_the_votes(write):
    record = {"_input_hash": 1, "_task_hash": 2, "accept": ["oak"], "answer": "accept"}
    path = write("a.jsonl", json.dumps([record | {"versions": [record]}]))
    assert "only the reviewers' answers" in notes_of(read(path))
