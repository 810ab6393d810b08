"""No acknowledged decision is lost."""

import sqlite3
import subprocess
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from pll_core import InputError
from pll_core.project import shared_review
from pll_core.project.review_session import ReviewFilter, ReviewSession
from pll_core.review.decisions import LABEL
from pll_core.storage import database
from pll_core.storage.decision_log import DecisionLog

WRITER = """
import itertools, pathlib, sys
from pll_core.storage.decision_log import DecisionLog
log = DecisionLog(pathlib.Path(sys.argv[1]))
for n in itertools.count():
    lines = [("label", f"i{row}", str(n)) for row in range(200)]
    log.record("r", "grid", lines, f"{sys.argv[2]}-{n}")
    print(f"{sys.argv[2]}-{n}", flush=True)
"""


def batches(folder):
    with closing(sqlite3.connect(folder / "project.sqlite")) as connection:
        assert connection.execute("PRAGMA integrity_check").fetchone() == ("ok",)
        return Counter(batch for (batch,) in connection.execute("SELECT batch FROM decisions"))


def test_a_kill_during_writing_loses_nothing_acknowledged_and_leaves_no_half_batch(review):
    folder, acknowledged = review.store.folder, set()
    for round_, wait in enumerate((3, 20, 45)):
        command = [sys.executable, "-c", WRITER, folder, str(round_)]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as writer:
            acknowledged |= {writer.stdout.readline().strip() for _ in range(wait)}
            writer.kill()
            acknowledged |= set(writer.stdout.read().split())
    assert acknowledged <= batches(folder).keys()
    assert set(batches(folder).values()) == {200}


def test_a_full_disk_is_reported_and_the_item_stays(review, monkeypatch):
    session, saved = ReviewSession(review, 1, "r1", ReviewFilter()), []
    connect = database.connect

    def connect_without_room(file):
        (connection := connect(file)).execute("PRAGMA max_page_count = 1")
        return connection

    monkeypatch.setattr(database, "connect", connect_without_room)

    def decide_all():
        while True:
            shown = session.item
            session.decide(shown, "c0")
            saved.append(shown)

    with pytest.raises(InputError, match="disk is full"):
        decide_all()
    assert (list(review.settled()), session.item in saved) == (saved, False)
    monkeypatch.setattr(database, "connect", connect)
    session.decide(session.item, "c0")
    assert len(batches(review.store.folder)) == len(saved) + 1


def test_a_repeated_request_is_written_once_and_the_log_cannot_be_edited(review):
    for _ in range(2):
        review.log.record("r1", "queue", [(LABEL, "i0", "c0")], "first")
    review.log.record("r1", "queue", [(LABEL, "i1", "c0")], "second")
    for _ in range(2):
        review.log.undo("r1", batch="third")
    assert review.settled() == {"i0": "c0"}
    assert batches(review.store.folder) == {"first": 1, "second": 1, "third": 1}
    with closing(sqlite3.connect(review.store.folder / "project.sqlite")) as connection:
        for table in ("decisions", "changes", "labels"):
            for sql in (f"DELETE FROM {table}", f"UPDATE {table} SET id = id + 100"):
                with pytest.raises(sqlite3.IntegrityError, match="append-only"):
                    connection.execute(sql)


def test_four_reviewers_at_once_never_get_the_same_item(review):
    def work(session):
        handled = []
        while session.item is not None:
            handled.append(session.item)
            session.decide(session.item, "c0")
            if len(handled) == 20:
                review.update(1)
        return handled

    with ThreadPoolExecutor(4) as pool:
        shares = list(
            pool.map(work, [ReviewSession(review, 1, f"r{n}", ReviewFilter()) for n in range(4)])
        )
    assert sorted(item for share in shares for item in share) == sorted(
        review.store.data().dataset.items
    )
    assert len(DecisionLog(review.store.folder).state.settled()) == 200


def test_an_audit_waits_for_other_auditors_but_not_for_the_queue(review):
    held = ReviewSession(review, 1, "r1", ReviewFilter()).item
    review.start_audit(200, seed=0)
    audit = review.open_audit(1)
    first, second = (ReviewSession(review, 1, name, ReviewFilter(), audit) for name in ("r2", "r3"))
    assert [first.item, second.item] == [drawn.item for drawn in audit.sample[:2]]
    answered = []
    while first.item is not None:
        answered.append(first.item)
        first.decide(first.item, "c0")
    assert held in answered
    assert answered == [drawn.item for drawn in audit.sample if drawn.item != second.item]


def test_an_abandoned_item_is_handed_on(review, monkeypatch):
    monkeypatch.setattr(shared_review, "CLAIM_SECONDS", -1)
    assert (
        ReviewSession(review, 1, "r1", ReviewFilter()).item
        == ReviewSession(review, 1, "r2", ReviewFilter()).item
    )


def test_rename_and_delete_touch_only_the_projects_files(project):
    project.store.rename("'; DROP TABLE runs; --")
    assert (project.name, len(project.store.runs)) == ("'; DROP TABLE runs; --", 1)
    (project.folder / "mine.txt").write_text("keep")
    project.store.delete()
    assert [path.name for path in project.folder.iterdir()] == ["mine.txt"]
