"""Records in cells, blocks of lines, counted patterns, and numbers that stand beside votes."""

import json

import numpy as np
import pandas as pd
import pytest
from random_jobs import found_in, published
from support import notes_of
from test_hidden_meanings import TREES, anonymous, named, offered, tally, votes, with_gaps

from pll_core import InputError, Project
from pll_core.readers.load import read

TRUTH, TABLE = votes()
VOTES = named(TABLE)
OWN = {item: row.to_dict() for item, row in TABLE.iterrows()}


def lines(records):
    return "\n".join(map(json.dumps, records))


def answers(given):
    return lines({"uid": i, "user": who, "given": given(label)} for i, who, label in VOTES)


def blocks(head, line):
    return "\n\n".join(
        "\n".join([head.format(item), *(line.format(*vote) for vote in own.items())])
        for item, own in OWN.items()
    )


def per_item(cell):
    return lines({"id": item, "about": cell(own)} for item, own in OWN.items())


NAMED = {
    "packed": "clip,detail\n" + "\n".join(f"{i},{who}; {v}; A:1.0;" for i, who, v in VOTES),
    "packed with bars": "clip,annotation\n" + "\n".join(f"{i},{who}|{v}" for i, who, v in VOTES),
    "blocks": blocks("{}; 4.5", "{}; {}; A:1.0;"),
    "blocks with tabs": blocks("{}", "{}\t{}"),
    "object": answers(lambda label: {"tree": label, "seconds": 3}),
    "chosen key": answers(lambda label: {"tree": {label: str(TREES.index(label))}}),
    "ticked keys": answers(lambda label: {"tree": {tree: tree == label for tree in TREES}}),
    "votes deep in an object": per_item(lambda own: {"source": "web", "votes": own}),
    "maps of records": json.dumps(
        {i: {who: {"tree": v, "ms": 9} for who, v in own.items()} for i, own in OWN.items()}
    ),
    "chosen option in its column": "clip,coder,oak,ash,elm\n"
    + "\n".join(",".join([i, who, *(t * (t == v) for t in TREES)]) for i, who, v in VOTES),
    "Markdown": "\n".join(
        f"| {' | '.join(row)} |"
        for row in [["item", *TABLE], ["---"] * 6, *TABLE.reset_index().to_numpy()]
    ),
}
ANONYMOUS = {
    "tabs beside lists": "\n".join(f"{i}\t{list(own.values())}" for i, own in OWN.items()),
    "a list that describes the job": json.dumps(
        {
            "annotations": [{"metric": "tree", "category": "words"}],
            "instances": [
                {"id": i, "annotations": {"tree": {"n": 5, "scores": list(own.values())}}}
                for i, own in OWN.items()
            ],
        }
    ),
}


@pytest.mark.parametrize("shape", NAMED | ANONYMOUS)
def test_votes_are_found_unasked(write, shape):
    dataset = read(write("a.txt", (NAMED | ANONYMOUS)[shape]))
    assert found_in(dataset) == (VOTES if shape in NAMED else anonymous(TABLE))


@pytest.mark.parametrize("shape", ["packed", "chosen key"])
def test_a_project_reads_the_next_batch_by_the_same_fields(write, tmp_path, shape):
    project = Project.create(tmp_path / "job", read(write("a.txt", NAMED[shape])))
    rows = NAMED[shape].splitlines()
    project.add(write("b.txt", "\n".join(rows[:3]).replace("i0", "new")))
    assert project.dataset.items[60:] == ("new",)
    assert sorted(project.dataset.labels) == sorted(TREES)


def test_labels_with_parts_and_objects_beside_labels_stay_whole():
    rows = [(i, f"{'tall' if v == 'oak' else 'low'}:{v}") for i, _, v in VOTES]
    paths = pd.DataFrame(rows, columns=["item", "label"])
    assert sorted(read(paths).labels) == ["low:ash", "low:elm", "tall:oak"]
    table = pd.DataFrame(list(VOTES), columns=["item", "annotator", "label"])
    dataset = read(table.assign(about=json.dumps({"label": "x", "year": 1})))
    assert (found_in(dataset), list(dataset.metadata)) == (VOTES, ["about"])


def test_records_that_hold_lists_of_votes_are_the_items(write):
    parts = [{"scores": list(own.values())} for own in OWN.values()]
    pages = lines(
        {"page": f"on page {n} of it", "parts": parts[n : n + 3]} for n in range(0, 60, 3)
    )
    summary = read(write("a.jsonl", pages)).summary()
    assert (summary["items"], summary["answers"]) == (60, 300)


def test_blocks_with_unlike_lines_and_formats_that_are_no_tables_are_refused(write):
    with pytest.raises(InputError, match="a block of lines for each item"):
        read(write("a.txt", blocks("{}", "{}\t{}").replace("Eli\t", "Eli\tval 3; act ")))
    with pytest.raises(InputError, match="Save it as CSV"):
        read(write("a.yaml", "ann: {1: oak, 2: elm}\nbob: {1: oak, 2: ash}\n"))


def test_a_mark_between_votes_outranks_commas_in_labels():
    table = TABLE.replace("ash", "ash, I think")
    assert found_in(read(table.agg("#".join, axis=1).to_frame("judgements"))) == anonymous(table)


def test_patterns_with_their_counts_are_offered_as_items():
    patterns = votes(people=3, items=300)[1].value_counts().reset_index(name="cases")
    assert (300, 900) in [(len(d.items), d.summary()["answers"]) for d in offered(patterns)]


def test_a_table_that_crosses_two_annotators_is_questioned():
    with pytest.raises(InputError, match="crosses two annotators"):
        read(pd.crosstab(TABLE["Ana"], TABLE["Ben"]).reset_index())


@pytest.mark.parametrize(
    ("shape", "seed"),
    [
        ("row_per_person", 50069),
        ("wide", 60039),
        ("wide_with_majority", 70025),
        ("wide_with_majority", 70042),
    ],
)
def test_many_zeros_gaps_that_agree_and_short_majorities_are_questioned(write, shape, seed):
    files, expected = published(shape, seed)
    assert expected in map(found_in, offered(write("a.csv", files["a.csv"])))


def test_a_few_peoples_numbered_items_stay_together(write):
    files, expected = published("row_per_person", 60126)
    assert found_in(read(write("a.csv", files["a.csv"]))) == expected


def test_a_few_rows_of_uneven_counts_are_not_taken_for_ratings(write):
    rows = "1,1,1,1,1,0,1,6,1\n2,0,0,0,0,0,0,1,0\n3,0,0,3,0,0,0,0,0\n"
    rows += "4,2,2,2,9,2,2,1,2\n5,1,1,1,1,7,1,1,1"
    path = write("a.csv", f"id,oak,ash,elm,fir,yew,birch,larch,pine\n{rows}")
    dataset = read(path)
    assert (dataset.summary()["answers"], len(dataset.labels)) == (52, 8)
    assert "were read as counts of votes" in notes_of(dataset)


def test_a_second_question_is_not_passed_over():
    other = votes(["yes", "no"], seed=1)[1]
    both = pd.concat([TABLE.add_prefix("tree_"), other.add_prefix("sick_")], axis=1)
    assert {frozenset(d.labels) for d in offered(both)} >= {
        frozenset(TREES),
        frozenset({"yes", "no"}),
    }


def test_agreeing_columns_are_not_features_beside_a_lone_category():
    table = votes([0, 1], people=3, items=120, skill=0.8)[1]
    assert named(table) in map(found_in, offered(table.assign(category=["news", "blog"] * 60)))


@pytest.mark.parametrize("suffix", ["", "_votes"])
def test_other_whole_numbers_beside_uneven_counts_are_questioned(suffix):
    rng = np.random.default_rng(0)
    is_absent = np.arange(9) >= rng.integers(1, 10, (120, 1))
    table = votes(people=9, items=120, skill=0.8)[1].mask(is_absent)
    counts = tally(table).add_suffix(suffix)
    counts.insert(0, "hour", rng.integers(0, 24, 120))
    assert set(counts) - {"hour"} in [set(dataset.labels) for dataset in offered(counts)]


def test_shares_are_found_among_many_other_numbers():
    others = pd.DataFrame(
        np.random.default_rng(0).normal(5, size=(60, 6)), TABLE.index, [*"uvwxyz"]
    )
    assert found_in(read((tally(TABLE) / 5).join(others))) == anonymous(TABLE)


def test_an_expert_beside_sparse_columns_is_not_the_annotator_column():
    sparse = with_gaps(with_gaps(with_gaps(with_gaps(TABLE), 2), 3), 4)
    table = sparse.assign(Expert=TRUTH)
    assert found_in(read(table)) == named(table)
    assert found_in(read(table, columns={"truth": "Expert"})) == named(sparse)


def test_boxes_that_differ_between_annotators_are_no_features():
    table = pd.DataFrame(list(VOTES), columns=["item", "annotator", "label"])
    dataset = read(table.assign(bbox=[f"[{n}, 2, 30, 40]" for n in range(len(table))]))
    assert found_in(dataset) == VOTES
    assert not dataset.has_features.any()


@pytest.mark.parametrize("prefix", ["", "label_"])
def test_a_common_label_among_uneven_counts_is_kept(prefix):
    rng = np.random.default_rng(0)
    shares = 0.8 * np.eye(4)[rng.choice(4, 60, p=[0.7, 0.1, 0.1, 0.1])] + [0.17, 0.01, 0.01, 0.01]
    counts = rng.multinomial(rng.integers(20, 60, 60), shares)
    table = pd.DataFrame(counts, TABLE.index, [*TREES, "fir"]).add_prefix(prefix)
    assert read(table).summary()["answers"] == counts.sum()


@pytest.mark.parametrize("about", [{"source": "web", "page": 1}, {"width": 1, "height": 2}])
def test_an_object_about_the_item_is_no_map_of_votes(about):
    ticks = (tally(TABLE) > 0).astype(int)
    cells = [json.dumps({k: v * (1 + n % 7) for k, v in about.items()}) for n in range(60)]
    assert sorted(read(ticks.assign(meta=cells)).labels) == sorted(TREES)
