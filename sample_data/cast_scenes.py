"""Who stands in each drawn photo, and what its caption says. The characters are named for trees."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from draw_scenes import BEARDS, GLASSES, HAIRS, PLACES, SKINS, STYLES, Looks

# The first four appear often. The Maples are twins, who differ only in the width of their faces.
CAST = {
    "Ada Alder": Looks(0, 4, "long", 33, "round"),
    "Bram Birch": Looks(1, 0, "short", 39, beard="full"),
    "Cleo Cedar": Looks(3, 0, "curly", 34),
    "Dara Damson": Looks(2, 3, "bun", 35, "square"),
    "Emil Elm": Looks(0, 2, "spiky", 35),
    "Faye Fir": Looks(1, 0, "bob", 34),
    "Gus Ginkgo": Looks(2, 0, "cap", 38, beard="moustache"),
    "Hugo Hazel": Looks(0, 3, "bald", 40, "round", "full"),
    "Juno Juniper": Looks(3, 0, "long", 35),
    "Lev Larch": Looks(1, 1, "hat", 36, beard="goatee"),
    "Mia Maple": Looks(0, 1, "parted", 34),
    "Mo Maple": Looks(0, 1, "parted", 36),
    "Oona Oak": Looks(0, 2, "bun", 32),
    "Pia Pine": Looks(2, 1, "bob", 37, "round"),
    "Rui Rowan": Looks(3, 3, "short", 36, "square", "goatee"),
    "Wim Willow": Looks(1, 4, "curly", 39, "square", "moustache"),
}
# Each of these is seen once, beside another of them, so that only a reader of the caption can
# tell them apart.
GUESTS = (
    "Abe Acacia", "Ash Aspen", "Bea Beech", "Bo Banyan", "Cal Cherry", "Cy Cypress", "Dot Dogwood",
    "Eve Ebony", "Fen Fig", "Hal Holly", "Hana Hickory", "Ida Ironwood", "Kit Kapok", "Lia Linden",
    "Lou Laurel", "Max Myrtle", "Odo Olive", "Pat Poplar", "Quin Quince", "Ren Redwood",
    "Sol Spruce", "Sue Sumac", "Tam Teak", "Yun Yew",
)  # fmt: skip
NEVER_SHOWN = ("Ari Almond", "Pru Pecan", "Wes Walnut")
_OFTEN_UNNAMED = "Emil Elm"
# No caption names these. The last resembles Gus Ginkgo.
STRANGERS = (
    Looks(3, 0, "bald", 38, beard="moustache"),
    Looks(0, 4, "plaits", 34, "square"),
    Looks(1, 0, "crest", 40, "round"),
    Looks(2, 1, "cap", 39, beard="moustache"),
)
_WHERE = {
    "harbour": ("at the harbour", "before the regatta"),
    "garden": ("in the garden", "at the summer picnic"),
    "library": ("in the library", "after the reading"),
    "stage": ("on the stage", "at the prize giving"),
    "hills": ("in the hills", "on the spring walk"),
}
_COUNT = 60
_NO_CAPTION, _MISSED_BOX, _CLOCK, _EMPTY = 11, 4, 14, 20  # the scenes' numbers


class Scene(NamedTuple):
    """`names` has each person's name from the left, or "" if the caption does not give it.

    `missed` is the place of a face that gets no box, or -1.
    """

    people: list[Looks]
    names: list[str]
    place: str
    caption: str
    missed: int
    clock: bool


def scenes(rng: np.random.Generator) -> Iterator[Scene]:
    often = np.array([3.0] * 4 + [1.3] * 8 + [0.6] * 4)
    guests = iter(rng.permutation(GUESTS).tolist())
    for number in range(1, _COUNT + 1):
        size = 0 if number == _EMPTY else rng.choice([1, 2, 3, 4], p=[0.08, 0.37, 0.37, 0.18])
        shown = list(map(str, rng.choice(list(CAST), size, replace=False, p=often / often.sum())))
        shown = list(CAST)[:3] if number == _MISSED_BOX else shown
        row, noted = [(CAST[name], name) for name in shown], ""
        if number % 5 == 2:
            noted = next(guests)
            row = [row[0], (_passer_by(rng)._replace(in_orange=True), noted)]
            row.append((_passer_by(rng), next(guests)))
        elif size and number % 11 == 8 and _OFTEN_UNNAMED not in shown:
            row = [*row[:3], (CAST[_OFTEN_UNNAMED], "")]
        elif size > 2 and number % 10 == 0:  # the caption forgets someone whom others name
            row[0] = row[0][0], ""
        if size and number % 3 == 0 and not noted:
            row.append((STRANGERS[number // 3 % len(STRANGERS)], ""))
        elif size and number % 13 == 0 and not noted:
            row.append((_passer_by(rng), ""))
        row = [row[place] for place in rng.permutation(len(row))]
        names = ["" if number == _NO_CAPTION else name for _, name in row]
        place = "stage" if number == _CLOCK else str(rng.choice(PLACES))
        absent = str(rng.choice([name for name in (*CAST, *NEVER_SHOWN * 4) if name not in shown]))
        caption = "" if number == _NO_CAPTION else _caption(names, absent, place, rng)
        if noted and "left" not in caption and "right" not in caption:
            caption = caption.replace(noted, f"{noted} (in orange)")
        missed = names.index("Bram Birch") if number == _MISSED_BOX else -1
        yield Scene([looks for looks, _ in row], names, place, caption, missed, number == _CLOCK)


def _passer_by(rng: np.random.Generator) -> Looks:
    skin, hair, width = rng.integers([0, 0, 32], [len(SKINS), len(HAIRS), 41]).tolist()
    beards = (*BEARDS, "", "")
    style, glasses, beard = (str(rng.choice(options)) for options in (STYLES, GLASSES, beards))
    return Looks(skin, hair, style, width, glasses, beard)


def _caption(names: Sequence[str], absent: str, place: str, rng: np.random.Generator) -> str:
    where, named = rng.choice(_WHERE[place]), [name for name in names if name]
    if not named:
        return f"An early morning {where}."
    kind = rng.random()
    if len(named) == len(names) > 1 and kind < 0.3:
        sentence = f"From left: {_listed(named)} {where}."
    elif len(named) > 1 and names[-1] and kind < 0.42:
        others = _listed(rng.permutation(named[:-1]).tolist())
        sentence = f"{named[-1]} (right) with {others} {where}."
    else:
        sentence = f"{_listed(rng.permutation(named).tolist())} {where}."
    endings = ["", f" Not pictured: {absent}.", f" The day was planned by {absent}."]
    return sentence + str(rng.choice(endings, p=[0.76, 0.08, 0.16]))


def _listed(names: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))
