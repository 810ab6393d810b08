"""Lesson 0: the story. Captions name the people in photos, but do not say who is who."""

from math import factorial, prod

from pll_core.data.outcomes import NONE
from pll_core.lessons.album import NAMES, SHOTS, STRANGER, SURE, Album, Face, album
from pll_core.runtime.errors import counted
from pll_core.ui.learn import controls, scenes
from pll_core.ui.learn.slide import Exercise, Question, Slide, View, listed
from pll_core.ui.widgets.text import percent

_PAIR = 2  # the photos of the first slide
_LAST = len(SHOTS) - 1
_STRANGER_AT = _LAST, SHOTS[_LAST].shown.index(STRANGER)


def _called(outcome: str) -> str:
    return "nobody in the caption" if outcome == NONE else f"the {outcome}"


def _chances(face: Face) -> str:
    return listed([f"{percent(p)} for {scenes.spoken(name)}" for name, p in face.chances.items()])


def _options(outcomes: list[str]) -> list[str]:
    return [_called(outcome)[0].upper() + _called(outcome)[1:] for outcome in outcomes]


def _verdict(face: Face) -> str:
    if not face.is_decided:
        return f"The method cannot tell who this is. It gives {_chances(face)}."
    truth = "right" if face.outcome == face.true else "wrong"
    return (
        f"The method takes this face for <b>{_called(face.outcome)}</b>, with a confidence of "
        f"<b>{percent(face.confidence)}</b>, and that is {truth}."
    )


def _matching_exercise(draw: int) -> Exercise:
    found = album(_PAIR, draw)
    first, second = (len(photo) for photo in found.faces)
    face = found.faces[0][0]
    return Exercise(
        f"Photo 1 has {first} faces and {first} names, and photo 2 has {second} of each. Suppose "
        "that each name belongs to exactly one face of its photo. In how many ways can the names "
        "be handed out? How many are left once the face that is in both photos must keep its "
        f"name? What chance does that give the first face of photo 1 of being the {face.true}?",
        f"There are {first}! × {second}! = <b>{prod(map(factorial, (first, second)))}</b> ways, "
        f"and <b>{prod(map(factorial, (first - 1, second - 1)))}</b> are left, which gives "
        f"<b>{1 / (first - 1):.0%}</b>. The method, which also allows that a face is nobody in "
        f"the caption, gives {face.chances[face.true]:.0%} from these two photos.",
    )


def _guess(draw: int, revealed: bool, count: int, place: int) -> View:
    found = album(count, draw)
    face, names = found.faces[0][place - 1], found.captions[0]
    named = face.is_decided and face.outcome in names
    question = Question(
        "Who is in the yellow frame?",
        [*_options(names), "We cannot tell yet"],
        names.index(face.outcome) if named else len(names),
    )
    again = any(other.person == face.person for photo in found.faces[1:] for other in photo)
    clue = (
        "This face is in both photos, and only one name is in both captions."
        if again
        else "This face is in no other photo so far."
    )
    picture = scenes.photos(found, _PAIR, (0, place - 1), revealed)
    return View([picture], question, f"{clue} {_verdict(face)}", _matching_exercise(draw))


def _strangers(found: Album) -> str:
    faces = [face for face in found.every_face if face.true == NONE]
    if not faces:
        return ""
    spared = sum(face.outcome == NONE for face in faces)
    missed = len(faces) - spared
    if missed:
        return f" One person is in no caption, yet gets a name in {counted(missed, 'photo')}."
    return " One person is in no caption, and is rightly left without a name."


def _elimination_exercise(draw: int) -> Exercise:
    found = album(3, draw)
    face = found.faces[0][2]
    first, second, third = (listed(list(map(_called, names))) for names in found.captions)
    reasons = (
        f"the {each.true} is also in photo {photo}"
        for each, photo in ((found.faces[0][1], 2), (found.faces[0][0], 3))
    )
    return Exercise(
        f"Photo 1 names {first}. The person in its middle is also in photo 2, which names "
        f"{second}. The person on its left is also in photo 3, which names {third}. Who is the "
        "person on its right, who is in neither of those?",
        f"It is <b>the {face.true}</b>. Of the other two, {' and '.join(reasons)}, and a name fits "
        f"only one face of a photo. The method gives {face.chances[face.true]:.0%}, since the face "
        "could also be a stranger's.",
    )


def _growing(draw: int, revealed: bool, count: int) -> View:
    found = album(count, draw)
    faces, names = found.every_face, {name for caption in found.captions for name in caption}
    question = Question(
        f"The captions name {len(names)} people. To how many can the method put a face?",
        [*map(str, range(len(NAMES) + 1))][: len(names) + 1],
        len(found.known),
    )
    sure = [face for face in faces if face.is_decided]
    wrong = sum(face.outcome != face.true for face in sure)
    some = "all" if len(sure) == len(faces) else f"{len(sure)} of the"
    mistakes = f"wrong about {wrong} of them" if wrong else "right about each"
    finding = (
        f"From {counted(count, 'photo')}, the method knows <b>{len(found.known)} of the "
        f"{len(names)}</b> people wherever they appear. "
    ) + (
        f"It decides on {some} {len(faces)} faces, with a confidence of "
        f"{percent(min(face.confidence for face in sure))} or more, and is {mistakes}."
        if sure
        else f"It is not {SURE:.0%} sure of any face."
    )
    picture = scenes.photos(found, len(SHOTS), None, revealed)
    return View([picture], question, finding + _strangers(found), _elimination_exercise(draw))


def _stranger_exercise(draw: int) -> Exercise:
    free = album(len(SHOTS), draw)
    forced = free.with_names()
    spared, named = (sum(f.outcome != f.true for f in each.every_face) for each in (free, forced))
    faces = [face for face in forced.every_face if face.true == NONE]
    return Exercise(
        f"The album has {len(forced.every_face)} faces. If every face must take a name from its "
        "caption, what is the fewest mistakes that any method can make? Why is photo 6 harder to "
        "see through than photo 4?",
        f"The stranger is in {len(faces)} photos, so it makes at least <b>{len(faces)}</b>. Held "
        f"to that rule, our method makes {named}, and with “nobody” allowed it makes {spared}. "
        "Photo 4 has more faces than names, while in photo 6 only the other photos show that a "
        "name is spare.",
    )


def _repeats(found: Album) -> str:
    """Striking out "nobody" can break the rule of the slide before, which the class will notice."""
    names = ([face.outcome for face in photo if face.outcome != NONE] for photo in found.faces)
    photos = [f"photo {n}" for n, given in enumerate(names, 1) if len(set(given)) < len(given)]
    if not photos:
        return ""
    return f" Every face must take a name, so two share one in {listed(photos)}."


def _stranger(draw: int, revealed: bool, allow_none: bool) -> View:
    found, (photo, place) = album(len(SHOTS), draw), _STRANGER_AT
    found = found if allow_none else found.with_names()
    face, outcomes = found.faces[photo][place], [*found.captions[photo], NONE]
    question = Question(
        "Whom will the method take the person in the yellow frame for?",
        _options(outcomes),
        outcomes.index(face.outcome),
    )
    (absent,) = set(found.captions[photo]) - {each.true for each in found.faces[photo]}
    finding = f"This is a stranger, and the {absent} is not in the photo. {_verdict(face)}"
    finding += _repeats(found)
    picture = scenes.photos(found, len(SHOTS), _STRANGER_AT, revealed)
    return View([picture], question, finding, _stranger_exercise(draw))


SLIDES = (
    Slide(
        "Guess",
        "An archive has thousands of photos. Each caption says who is there, but **not who is "
        "who**. Nobody has time to label the faces.",
        (
            controls.Count(
                "photos", "Photos", "How many the method sees.", _PAIR, range(1, _PAIR + 1)
            ),
            controls.Count(
                "face", "Face", "Which face of photo 1 to ask about, from the left.", 2, range(1, 4)
            ),
        ),
        _guess,
        {
            "Each face $i$ has a set of **candidates**: the names in its caption.": (
                r"S_i = \text{the caption's names}"
            ),
            "With one photo, every candidate is as likely as the next.": r"P_{ic} = P_{ic'}",
            "A face model turns a face into numbers $x$, which are similar for one person.": (
                r"x_i \approx x_j \;\Rightarrow\; y_i = y_j"
            ),
        },
        (
            "Take a vote on the framed face, and ask somebody to say how they knew. They have just "
            "learned a name from data in which no face was ever labelled.",
            "Set **Photos** to 1 to show that neither photo is enough alone, since the captions "
            "list the names in alphabetical order. Then go back to 2 and ask about **Face** 1.",
            "After the reveal, each bar shows a face's chances in the colours of the caption's "
            "names, with grey for nobody in the caption. The method gets the captions and "
            "simulated face features, and never the true names.",
        ),
    ),
    Slide(
        "Add photos",
        "Each new photo is as ambiguous as the first. But the same faces **come back in other "
        "company**, and that settles the names.",
        (
            controls.Count(
                "photos", "Photos", "How many the method sees.", 3, range(1, len(SHOTS) + 1)
            ),
        ),
        _growing,
        {
            "A name fits a face if the other faces $j$ that may have it are alike, by $L$.": (
                r"\text{fit}_{ic} \approx \frac{\sum_j P_{jc}\, L_{ij}}{\sum_j P_{jc}}"
            ),
            "A name goes to at most one face of a photo.": (
                r"\textstyle\sum_{i \in \text{photo}} P_{ic} \le 1"
            ),
            "The method applies these two rules in turn, until the chances $P$ settle.": (
                r"P \to \text{fit} \to P"
            ),
        },
        (
            "Let the class work on three photos for a minute before they vote. Two of the people "
            "are seen only once, and can be named only by ruling the other names out.",
            "After the reveal, move **Photos** from 1 to 6 and keep your eyes on photo 1. Its "
            "caption never changes, and its names still become clear.",
            "At photo 4, count the faces and the names. Ask who the third person is, and leave the "
            "question open for the next slide.",
        ),
    ),
    Slide(
        "A stranger",
        "Real captions leave people out, and name people who are not there. So a face may be "
        "**nobody in its caption**.",
        (
            controls.Switch(
                "nobody",
                "Allow “nobody”",
                "Off: that outcome is struck out, and each face takes its likeliest name.",
                True,
            ),
        ),
        _stranger,
        {
            "“Nobody” is one more outcome, which any number of faces may have.": (
                r"y_i \in S_i \cup \{\text{nobody}\}"
            ),
            "A name must fit better than just anybody would.": (
                r"\frac{P_{ic}}{P_{i, \text{nobody}}} \propto "
                r"\frac{\text{fit}_{ic}}{\text{fit}_{i, \text{anybody}}}"
            ),
            "Without that outcome, the chances of the names must add up to 1, however badly they "
            "all fit.": r"\textstyle\sum_{c \in S_i} P_{ic} = 1",
        },
        (
            "Photo 6 has two faces and two names, so ruling out seems to work. Have the class find "
            "both of those people in the other photos before they vote.",
            "After the reveal, turn **Allow “nobody”** off. The stranger must now take somebody's "
            "name, and the confidence compares only the names that are on offer.",
            "Ask which mistake an archive can better afford: a face without a name, or a face with "
            "the wrong one. The next lessons assume that one candidate is true, and look at how "
            "the methods find it.",
        ),
    ),
)
