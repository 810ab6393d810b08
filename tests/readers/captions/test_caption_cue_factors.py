from itertools import combinations

import numpy as np
import pytest
from scipy.optimize import linear_sum_assignment

from pll_core.data import caption_cues
from pll_core.data.caption_cues import BACK, FRONT, Cue, cue_factors, position_of
from pll_core.data.dataset import Dataset
from pll_core.data.photos import Mention, Photo


def factors(faces, cues):
    """Faces x names, for faces given as x, y and size."""
    names = tuple(f"n{k}" for k in range(len(cues)))
    mentions = tuple(Mention(name, name, cue) for name, cue in zip(names, cues, strict=True))
    dataset = Dataset(
        tuple(map(str, range(len(faces)))),
        names,
        np.ones((len(faces), len(names)), dtype=bool),
        parents=("p",) * len(faces),
        boxes=np.array([[x - s / 2, y - s / 2, s, s] for x, y, s in faces]),
        photos=(Photo("p", (900, 900), mentions=mentions),),
    )
    return cue_factors(dataset).reshape(len(faces), len(names))


def best(faces, cues):
    return linear_sum_assignment(-factors(faces, cues).T)[1].tolist()


ROW = [(0.5, 0.5, 0.1), (0.8, 0.5, 0.1), (0.2, 0.5, 0.1)]


def test_no_cue_and_equal_faces_give_no_factor():
    assert factors(ROW, ["", ""]) == pytest.approx(0)


@pytest.mark.parametrize(
    ("cue", "face"),
    [("left", 2), ("right", 1), ("centre", 0), ("2 from right", 0), ("1 of 3 from right", 1)],
)
def test_a_position_picks_its_face(cue, face):
    found = factors(ROW, [cue])[:, 0]
    assert found[face] > max(0, np.delete(found, face).max() + 1)


def test_a_list_passes_over_faces_in_the_background():
    faces = [*ROW, (0.05, 0.2, 0.03), (0.35, 0.2, 0.03)]
    assert best(faces, [f"{k} of 3 from left" for k in (1, 2, 3)]) == [2, 0, 1]


def test_one_face_for_two_names_goes_by_its_side_of_the_frame():
    left, right = factors([(0.75, 0.5, 0.1)], ["left", "right"])[0]
    assert right > left


def test_rows_are_ordered_one_by_one():
    faces = [(x, y, 0.1) for y in (0.3, 0.6) for x in (0.2 + y / 9, 0.5, 0.8 - y / 9)]
    cues = [str(Cue("left", k, 3, row)) for row in (BACK, FRONT) for k in (1, 2, 3)]
    assert factors(faces, cues).argmax(axis=0).tolist() == list(range(6))


def test_absent_is_weaker_than_in_passing_and_that_than_no_cue():
    absent, passing, plain = factors(ROW, ["not pictured", "in passing", ""])[0]
    assert absent < passing < plain


@pytest.mark.parametrize(
    "cue", [Cue("left"), Cue("right", 2, 5, 3), Cue(row=FRONT), Cue("left", 4)]
)
def test_a_cue_is_read_as_it_was_written(cue):
    assert position_of(str(cue)) == cue


def test_alignment_agrees_with_counting_all_choices(monkeypatch):
    monkeypatch.setattr(caption_cues, "_UNDETECTED", 0.0)
    counted, expected = np.array([0.8, 0.3, 0.6, 0.85, 0.1]), np.zeros((3, 5))
    for chosen in combinations(range(5), 3):
        expected[range(3), chosen] += np.where(
            np.isin(range(5), chosen), counted, 1 - counted
        ).prod()
    found = caption_cues._alignment(counted.tolist(), 3)
    assert np.array(found) == pytest.approx(expected / expected[0].sum())
