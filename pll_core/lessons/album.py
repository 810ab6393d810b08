"""The story's album: who stands in each photo, whom its caption names, and whom `auto` finds."""

from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from pll_core.data.dataset import Dataset
from pll_core.data.outcomes import NONE
from pll_core.inference.pipeline import disambiguate

NAMES = ("Captain", "Cook", "Diver", "Doctor", "Pilot")
STRANGER = len(NAMES)  # the number of the person whom no caption names
SURE = 0.6  # the confidence from which a face counts as named
_DIMENSIONS, _NOISE = 256, 0.3


class Shot(NamedTuple):
    """People by number: those `shown`, from the left, and those `named` in the caption."""

    shown: tuple[int, ...]
    named: tuple[int, ...]
    place: str


SHOTS = (
    Shot((1, 0, 2), (0, 1, 2), "at the harbour"),
    Shot((3, 0), (0, 3), "in the hills"),
    Shot((4, 3, 1), (1, 3, 4), "at night"),
    Shot((2, STRANGER, 4), (2, 4), "on the beach"),
    Shot((0, 2, 3), (0, 2, 3), "in the snow"),
    Shot((STRANGER, 4), (1, 4), "in the park"),
)


class Face(NamedTuple):
    """`chances` has the caption's names, then `NONE` if that is allowed. `true` only scores."""

    person: int
    true: str
    outcome: str
    chances: dict[str, float]

    @property
    def confidence(self) -> float:
        return self.chances[self.outcome]

    @property
    def is_decided(self) -> bool:
        """Whether the outcome is shown. A face that must take a name always shows one."""
        return round(self.confidence, 2) >= SURE or NONE not in self.chances

    def with_a_name(self) -> "Face":
        """The same chances, given that the face is somebody in its caption."""
        named = {name: chance + 1e-300 for name, chance in self.chances.items() if name != NONE}
        chances = {name: chance / sum(named.values()) for name, chance in named.items()}
        return self._replace(outcome=max(chances, key=chances.__getitem__), chances=chances)


@dataclass(frozen=True, eq=False)
class Album:
    """The first few of `SHOTS`. `captions` and `faces` have an entry for each."""

    captions: list[list[str]]
    faces: list[list[Face]]

    @property
    def every_face(self) -> list[Face]:
        return [face for photo in self.faces for face in photo]

    def with_names(self) -> "Album":
        return Album(self.captions, [[face.with_a_name() for face in p] for p in self.faces])

    @property
    def known(self) -> list[str]:
        """The names that went, with confidence, to every face of their owner."""
        doubtful = {f.true for f in self.every_face if not (f.is_decided and f.outcome == f.true)}
        return sorted({face.true for face in self.every_face} - doubtful - {NONE})


@lru_cache(maxsize=64)
def album(count: int, draw: int) -> Album:
    """Name the faces of the first `count` photos. The draw decides who has which name.

    A face's features stand in for a face model's: its person's own vector, plus noise.
    """
    rng = np.random.default_rng([draw, 6])
    names = [*rng.permutation(NAMES).tolist(), NONE]
    vectors = rng.normal(size=(len(names), _DIMENSIONS))
    captions = [sorted(names[person] for person in shot.named) for shot in SHOTS[:count]]
    photos, people = np.transpose([(n, p) for n in range(count) for p in SHOTS[n].shown])
    labels = tuple(sorted({name for caption in captions for name in caption}))
    dataset = Dataset(
        tuple(f"{row:02}" for row in range(len(people))),
        labels,
        np.array([np.isin(labels, captions[photo]) for photo in photos]),
        vectors[people] + _NOISE * rng.normal(size=(len(people), _DIMENSIONS)),
        groups=tuple(map(str, photos)),
    )
    result = disambiguate(dataset, allow_none=True, distinct_groups=True)
    faces: list[list[Face]] = [[] for _ in captions]
    for row, (photo, person) in enumerate(zip(photos, people, strict=True)):
        shares = dict(zip(result.dataset.labels, result.distributions[row].tolist(), strict=True))
        chances = {name: shares[name] for name in [*captions[photo], NONE]}
        faces[photo].append(Face(int(person), names[person], result.outcomes[row], chances))
    return Album(captions, faces)
