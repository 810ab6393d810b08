import pytest

from pll_core.readers.captions.find_names import find_names

A, B, C, D = NAMES = ["Ann Lee", "Bo Diaz", "Cy Okafor", "Di Novak"]
THREE = ["1 of 3 from left", "2 of 3 from left", "3 of 3 from left"]


@pytest.mark.parametrize(
    ("caption", "cues"),
    [
        (f"From left: {A}, {B} and {C}.", THREE),
        (f"(L-R) Mayor {A}, Dr. {B}, and coach {C} attend a gala.", THREE),
        (f"{A}, from left, {B} and {C} arrive on Tuesday.", THREE),
        (f"{A}, {B} and {C} (left to right) at the lake", THREE),
        (f"{A}, {B} and {C} at the lake, l to r.", THREE),
        (f"Left to right: {A}, treasurer; {B}, head of sales and service; {C}.", THREE),
        (f"v.l.n.r.: {A}, {B} und {C}", THREE),
        (f"From left, {A}, {B} and {C} discuss the plans of {D}.", [*THREE, ""]),
        (f"From left: {A}, unknown, {B}", [THREE[0], THREE[2]]),
        (f"L to R: ?, {A}, {B}", THREE[1:]),
        (f"From right, {A} and {B}", ["1 of 2 from right", "2 of 2 from right"]),
        (f"Clockwise from top left: {A}, {B}", ["pictured", "pictured"]),
        (f"{A} (R) greets {B} (2nd L) and {C} (C)", ["right", "2 from left", "centre"]),
        (f"{A}, left, and {B}, second from right, talk.", ["left", "2 from right"]),
        (f"{A}, 34, of Leeds, center, with {B}", ["centre", ""]),
        (f"{A} left the hall with {B} right after lunch.", ["", ""]),
        (f"{A} on the left and {B} on the right", ["left", "right"]),
        (f"Left: {A}. Right: {B}.", ["left", "right"]),
        (f"{A} speaks. At right is Senator {B}.", ["", "right"]),
        (f"{A} (back left) and {B} (seated)", ["back row, left", "front row"]),
        (
            f"Back row, from left: {A}, {B}. Front row: {C}, {D}.",
            [f"{row} row, {n} of 2 from left" for row in ("back", "front") for n in (1, 2)],
        ),
        (
            f"Row 1: {A}; Row 2: {B}; Row 3: {C}",
            ["front row", "2nd row from the back", "back row"],
        ),
        (f"{A} thanks {B} (not pictured).", ["", "not pictured"]),
        (f"{A} listens to {B}, unseen, and {C}", ["", "not pictured", ""]),
        (f"{A} and {B}. Not pictured: {C}, {D}.", ["", "", "not pictured", "not pictured"]),
        (f"{A} at work. {B} and {C} were absent.", ["", "not pictured", "not pictured"]),
        (f"{A} at the funeral of {B}", ["", "in passing"]),
        (f"{A} in {B}'s garden", ["", "in passing"]),
        (f"{A} signs the bill. {B} had opposed it.", ["", "in passing"]),
        (f"{A} signs the bill. With her is {B}.", ["", "pictured"]),
        (f"{A}, left, smiles. Lee won the vote.", ["left"]),
    ],
)
@pytest.mark.parametrize("case", [str, str.upper, str.lower])
def test_cues(caption, cues, case):
    (mentions,), _ = find_names([case(caption)], NAMES)
    assert [(m.name, m.cue) for m in mentions] == list(zip(NAMES, cues, strict=False))
