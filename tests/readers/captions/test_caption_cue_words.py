import pytest

from pll_core.readers.captions.find_names import find_names

A, B, C, D = NAMES = ["Ann Lee", "Bo Diaz", "Cy Okafor", "Di Novak"]
THREE = ["1 of 3 from left", "2 of 3 from left", "3 of 3 from left"]
TWO = ["1 of 2 from left", "2 of 2 from left"]
BACK_AND_FRONT = [f"{row} row, {place}" for row in ("back", "front") for place in TWO]
THREE_ROWS = ["back row", *(f"2nd row from the back, {place}" for place in TWO), "front row"]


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
        (f"From left: {A}; [unidentified official]; {B}", [THREE[0], THREE[2]]),
        (f"From left: {A}, (?), {B}", [THREE[0], THREE[2]]),
        (f"From left: {A}, ---, {B}", [THREE[0], THREE[2]]),
        (f"From left: two unknown men, {A}", THREE[2:]),
        (f"From left: {A}, ? {B}, {C}", THREE),
        (f"From left: {A}?, {B} (dates unknown), {C}", THREE),
        (f"From left: {A} MP, {B} '84 and {C} OBE.", THREE),
        (f"From left: {A} on piano, {B} on bass and {C} on drums.", THREE),
        (f"From left: {A} (wife of {B}), {C}", [TWO[0], "in passing", TWO[1]]),
        (f"From left: {A}, daughter of {B}; {C}", [TWO[0], "in passing", TWO[1]]),
        (f"From left: {A}, {B}'s wife {C}", [TWO[0], "in passing", TWO[1]]),
        (f"From left: {A}, {B}, children of {C} and {D}", [*TWO, "", ""]),
        (f"From left: {A}, {B}; coaches: {C}, {D}", [*TWO, "", ""]),
        (f"From left: {A}, {B}; inset, {C}", [*TWO, ""]),
        (f"From left: chair: {A}, secretary: {B}", TWO),
        (f"{A} on piano, {B} on bass (left to right)", ["", "pictured"]),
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
        (f"{A} is second from the left in the back row.", ["back row, 2 from left"]),
        (f"{A} MP (left) and {B} '71 on the right", ["left", "right"]),
        (f"{A} and {B} (back row, l-r); {C} and {D} (front row, from left).", BACK_AND_FRONT),
        (f"2nd row: {A}, {B}. 1st row: {C}, {D}.", BACK_AND_FRONT),
        (f"Row 2: {A}, {B}. Row 1: {C}, {D}.", BACK_AND_FRONT),
        (f"{A}, 11, and {B}, 12, both of York, left to right, thank {C}.", [*TWO, ""]),
        (f"Row 1 (top): {A}, {B}. Row 2: {C}, {D}.", BACK_AND_FRONT),
        (f"Shown above are, from left, {A} and {B}.", TWO),
        (f"(FromL) {A} and {B} pose.", TWO),
        (f"{A} is pictured on the left holding a cup.", ["left"]),
        (f"The girl at left is probably {A}; the man on the right is Dr. {B}.", ["left", "right"]),
        (f"The man on the left is greeting {A}.", [""]),
        (f"{A} and {B}, left and right, greet {C}.", ["", "", ""]),
        (f"Left: {A}; centre: {B}; right: {C}.", ["left", "centre", "right"]),
        (f"Back row, from left: {A}, {B}. Front row: {C}, {D}.", BACK_AND_FRONT),
        (f"Back - {A}, {B}. Front - {C}, {D}.", BACK_AND_FRONT),
        (f"Upper row: {A}, {B}. Lower row: {C}, {D}.", BACK_AND_FRONT),
        (f"From left, in back, {A} and {B}; in front, {C} and {D}.", BACK_AND_FRONT),
        (f"Standing: {A}; seated: {B}, {C}; on the floor: {D}.", THREE_ROWS),
        (f"Back: {A}. Centre: {B}, {C}. Front: {D}.", THREE_ROWS),
        (
            f"Front: {A}. Back: {B}. Middle: {C}, {D}.",
            ["front row", "back row", *THREE_ROWS[1:3]],
        ),
        (f"Seated, {A} listens, and {B} takes notes.", ["front row", ""]),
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
        (f"{A} resigns. {B} had asked for it.", ["", "in passing"]),
        (f"{A} signs the bill. To her left is {B}.", ["", "pictured"]),
        (f"{A} signs the bill. With her is {B}.", ["", "pictured"]),
        (f"{A}, left, smiles. Lee won the vote.", ["left"]),
    ],
)
@pytest.mark.parametrize("case", [str, str.upper, str.lower])
def test_cues(caption, cues, case):
    (mentions,), _ = find_names([case(caption)], NAMES)
    assert [(m.name, m.cue) for m in mentions] == list(zip(NAMES, cues, strict=False))


def test_a_position_may_follow_a_country_or_a_team():
    (mentions,), _ = find_names([f"{A} of New Zealand (L) and {B} of the Bears, right, run"], NAMES)
    assert [m.cue for m in mentions] == ["left", "right"]


def test_a_party_is_no_side():
    (mentions,), _ = find_names([f"{A} (R) debates {B} (D)"], NAMES)
    assert [m.cue for m in mentions] == ["", ""]


@pytest.mark.parametrize(
    "caption",
    [
        f"{A} waves to the crowd. ({B}/The Evening Star via AP, Pool)",
        f"{A} waves. Photo, {B}.",
        f"{A} waves. ©Town Council/{B}",
        f"{A} waves. Photo - {B}",
        f"{A} with the Diaz sisters",
    ],
)
def test_a_credit_and_a_family_are_no_candidates(caption):
    (mentions,), _ = find_names([caption], NAMES)
    assert [m.name for m in mentions] == [A]
