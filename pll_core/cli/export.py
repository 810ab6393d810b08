"""`pll export` and `pll predict`."""

from argparse import Namespace

from pll_core.cli.console import ProgressLine, emit, say
from pll_core.cli.output import check_out, deliver, suffix_of, tell_unfinished
from pll_core.export.tables import WRITERS
from pll_core.project import downloads, prediction
from pll_core.project.export_request import CONFIGURATION, TREES, Request
from pll_core.project.folders import LOST_PICTURES
from pll_core.project.project import Project
from pll_core.project.report import quality_sentence
from pll_core.project.selector import Selector
from pll_core.project.shared_review import OLDER_DATA
from pll_core.runtime.errors import InputError


def _request(options: Namespace) -> Request:
    if not options.out and options.format in TREES:
        raise InputError(f"{options.format} is many files. Name a new folder or a zip with --out.")
    asked = options.format
    return Request(
        downloads.format_for(options.out, asked) if options.out else asked or "csv",
        Selector(where=tuple(options.where)),
        options.min_confidence,
        options.more_votes,
        options.probabilities,
        options.addresses,
        tuple(options.scores),
        options.originals,
        options.picture_url,
        options.from_name,
        options.to_name,
    )


def export(options: Namespace) -> None:
    request, project = _request(options), Project.open(options.project)
    run = project.store.default_run() if options.run is None else options.run
    result = project.result(run)
    made = downloads.export(project.review, run, request, ProgressLine())
    if options.out:
        made.write(options.out)
    elif isinstance(made.content, bytes):
        emit(made.content)
    if (request.narrows or made.chosen.why) and request.format != CONFIGURATION:
        say(made.chosen.summary())
    if request.more_votes:
        say(made.chosen.promise())
    for note in made.notes:
        say(f"Note: {note}")
    say(quality_sentence(project.review, run))
    tell_unfinished(options.project)
    for note in (OLDER_DATA, LOST_PICTURES):
        if note in (*result.notes, *result.dataset.receipt.notes):
            say(f"Note: {note}")


def predict(options: Namespace) -> None:
    check_out(options, options.items)
    store = Project.open(options.project).store
    result = store.result(run := store.default_run())
    frame, items = prediction.predict(
        result, options.items, ProgressLine(), probabilities=options.probabilities
    )
    deliver(WRITERS[suffix_of(options)](frame), options)
    tell_unfinished(options.project)
    for note in [OLDER_DATA] * store.is_on_older_data(run) + items.receipt.notes:
        say(f"Note: {note}")
