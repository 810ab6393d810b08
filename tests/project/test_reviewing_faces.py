"""Review by photo and by person, on the sample of drawn group photos."""

import shutil
from collections import Counter

import numpy as np
import pandas as pd
import pytest
from photo_support import PHOTO, some_scenes

from pll_core import InputError, Project
from pll_core.data.outcomes import NONE, NOT_A_FACE
from pll_core.project import folders
from pll_core.project.face_decisions import name_faces, named_twice, summary
from pll_core.project.people import found, people_of, suggestion
from pll_core.project.photo_review import ALL, NO_FACES, SPARE_NAMES, PhotoSession
from pll_core.readers.samples import SAMPLES
from pll_core.review.decisions import BY_PERSON
from pll_core.review.examples import sure_examples


@pytest.fixture(scope="module")
def stored(tmp_path_factory):
    folder = tmp_path_factory.mktemp("scenes")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PLL_CACHE", str(folder / "cache"))
        Project.create(folder / "project", SAMPLES[0].load()).run()
    return folder / "project"


@pytest.fixture
def project(stored, tmp_path, monkeypatch):
    project = Project.open(shutil.copytree(stored, tmp_path / "copy"))
    monkeypatch.setattr(project.review, "learn_soon", lambda run: None)
    yield project
    folders.release(project.folder)


def shown(session, photo):
    session.refresh()
    return {face.item: face.label for face in session.faces(photo)}


def confirm(session, photo):
    labels = shown(session, photo)
    assert len(session.decide(labels, "", session.seen).saved) == len(labels)
    session.refresh()


def test_the_sample_has_all_that_it_is_meant_to_show(project):
    result, dataset = project.result(), project.dataset
    people = people_of(result)
    groups = [people.rows(person) for person in people.unnamed if person > people.no_faces]
    alike = [suggestion(result, rows) for rows in groups if len(rows) >= 3]
    assert -1 in alike
    assert "Emil Elm" in [people.labels[column] for column in alike if column >= 0]
    assert people.counts[people.columns["Ari Almond"]] == 0
    assert NOT_A_FACE in dataset.truth
    assert [photo.id for photo in dataset.photos if not photo.caption] == ["scene-11.jpg"]
    assert any("from left" in m.cue for photo in dataset.photos for m in photo.mentions)


def test_the_most_doubtful_photo_comes_first_and_a_skipped_one_last(project):
    result, doubt = project.result(), Counter()
    for photo, confidence in zip(project.dataset.parents, result.confidence, strict=True):
        doubt[photo] += 1 - confidence
    ana, order = PhotoSession(project.review, 1, "ana"), []
    ana.skip(first := ana.after(None), "")
    ana.refresh()
    while photo := ana.after(None):
        order.append(photo)
        confirm(ana, photo)
    assert order[-1] == first == doubt.most_common(1)[0][0]
    assert sorted(order) == sorted(doubt)
    assert (np.diff([doubt[photo] for photo in order[:-1]]) < 1e-9).all()
    assert (ana.left, project.result().outcomes) == (0, result.outcomes)
    assert PhotoSession(project.review, 1, "ana").before(order[-1]) == order[-2]


def test_two_reviewers_get_different_photos_and_a_stale_answer_is_refused(project):
    ana, ben = (PhotoSession(project.review, 1, name) for name in ("ana", "ben"))
    held = {photo := ana.after(None), ana.after(photo)}
    assert held.isdisjoint({his := ben.after(None), ben.after(his)})
    (one, *others), seen = shown(ben, photo), ben.seen
    ana.decide({one: "Someone New"}, "", ana.seen)
    outcome = ben.decide(dict.fromkeys([one, *others], NONE), "token", seen)
    assert [line.item for line in outcome.saved] == others
    assert 'ana said "Someone New"' in outcome.warning
    size = project.review.log.state.size
    assert ben.decide(dict.fromkeys([one, *others], NONE), "token", seen).saved == outcome.saved
    assert project.review.log.state.size == size


def test_the_names_on_the_screen_stay_while_the_model_learns(project):
    ana = PhotoSession(project.review, 1, "ana")
    before = shown(ana, photo := "scene-12.jpg")
    left, _, right = before
    ana.decide({left: before[right]}, "swap", ana.seen)
    project.review.update(1)
    assert shown(PhotoSession(project.review, 1, "ben"), photo)[right] != before[right]
    assert shown(ana, photo) == before | {left: before[right]}
    project.review.undo(1, "ana", "swap")
    assert shown(ana, photo) == before


def test_photos_are_found_by_kind_and_by_words(project):
    def listed(kind, query=""):
        session = PhotoSession(project.review, 1, "ana", kind, query)
        return [session.index.ids[number] for number in session.listed()]

    assert listed(NO_FACES) == ["scene-20.jpg"]
    assert "scene-04.jpg" in listed(SPARE_NAMES)
    assert listed(ALL, "kapók LIA") == listed(ALL, "ne-02") == ["scene-02.jpg"]
    assert len(listed(ALL)) == 60


def test_faces_are_stepped_through_row_by_row(tmp_path):
    corners = [(20, 30), (300, 10), (600, 40), (100, 250), (400, 240)]
    boxes = pd.DataFrame([(PHOTO, x, y, 80, 80) for x, y in corners], columns=["photo", *"xywh"])
    project = Project.create(tmp_path / "rows", some_scenes(tmp_path, [4], boxes=boxes))
    project.run()
    faces = PhotoSession(project.review, 1, "ana").faces(PHOTO)
    assert [face.item for face in faces] == [f"{PHOTO}#{x}_{y}_80x80" for x, y in corners]


def test_people_hold_every_face_once_and_least_sure_first(project):
    with pytest.warns(UserWarning, match="Émile Neuf"):
        project.decide({"face-001": "Émile Neuf", "face-002": NOT_A_FACE}, reviewer="ana")
    people = people_of(result := project.result())
    everyone = [*people.named, *people.unnamed]
    assert sorted(np.concatenate([people.rows(p) for p in everyone])) == list(
        range(len(result.labels))
    )
    for person in everyone:
        rows = people.rows(person)
        assert {result.outcomes[row] for row in rows} <= {people.label(person)}
        assert (np.diff(result.confidence[rows]) >= 0).all()
    names = [people.labels[person] for person in found(result, project.dataset, "emil")]
    assert names == ["Emil Elm", "Émile Neuf"]


def test_naming_a_colleagues_unnamed_face_is_no_dispute_unless_it_contradicts(project):
    review, dataset = project.review, project.dataset
    one, two, three = shown(PhotoSession(review, 1, "ana"), "scene-01.jpg")

    def name(who, labels, again=()):
        return name_faces(review, dataset, who, BY_PERSON, labels, "", review.log.seen(), again)

    rejected = name("ana", dict.fromkeys([one, two, three], NONE), [three])
    assert (
        summary(rejected.saved) == '3 faces marked "nobody named", 1 face sent to review by photo'
    )
    assert PhotoSession(review, 1, "ben").after(None) == "scene-01.jpg"
    outcome = name("ben", {one: "Ada Alder", two: "Hugo Hazel", three: "Cleo Cedar"})
    assert review.settled() == {one: "Ada Alder", three: "Cleo Cedar"}
    assert two in outcome.warning
    assert named_twice(dataset, project.result().outcomes, [one]) == []
    name("ben", {one: "cleo cedar"})
    assert named_twice(dataset, project.result().outcomes, [one]) == ["scene-01.jpg"]
    with pytest.raises(InputError, match="200 characters"):
        name("ben", {one: "x" * 201})


def test_faces_that_nobody_named_are_no_examples_of_each_other(project):
    result = project.result()
    none = result.dataset.column(NONE)
    assert (result.confidence[result.fit.labels == none] > 0.9).sum() > 3
    assert sure_examples(result, none) == []
    assert len(sure_examples(result, result.dataset.column("Ada Alder"))) == 3


def test_an_audit_leaves_out_the_decisions_that_its_answers_could_only_dispute(project):
    result, items = project.result(), project.dataset.items
    typed, known, no_face, nobody = (items[row] for row in np.flatnonzero(result.unnamed >= 0)[:4])
    confirmed = int(result.named.argmax())
    outside = {typed: "Aunt Edith", known: "Quin Quince", no_face: NOT_A_FACE}
    inside = {nobody: NONE, items[confirmed]: result.labels[confirmed]}
    with pytest.warns(UserWarning, match="Aunt Edith"):
        project.decide(outside | inside, reviewer="ana")
    project.review.start_audit(len(items))
    (audit,) = project.review.log.audits
    assert set(items) - {drawn.item for drawn in audit.sample} == set(outside)
    assert audit.population == len(items) - 3
    project.decide(dict.fromkeys(items, NOT_A_FACE), reviewer="ana")
    with pytest.raises(InputError, match="nothing to audit"):
        project.review.start_audit(10)
