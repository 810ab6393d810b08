"""`pll inspect`, `pll run` and `pll rerun`."""

import json
import shlex
from argparse import Namespace
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path

from pll_core.cli.console import ProgressLine, emit, printable, say
from pll_core.cli.inputs import input_files, load_inputs
from pll_core.cli.output import check_out, report_run, suffix_of, tell_unfinished, write_result
from pll_core.data.dataset import Dataset
from pll_core.export.tables import check_fits
from pll_core.features.encoders.embed import kinds_to_embed, metadata_note
from pll_core.features.encoders.names import KINDS, NONE
from pll_core.inference import pipeline
from pll_core.inference.label_weights import changed_weights
from pll_core.inference.result import Recipe, Result
from pll_core.methods.registry import build_method
from pll_core.project import folders
from pll_core.project.apply_change import apply_change, create_store, last_recipe
from pll_core.project.changes import encoders_to_replace_with, plan_replace
from pll_core.project.failed_runs import attempt
from pll_core.project.project import Project
from pll_core.readers.prior_table import read_prior
from pll_core.runtime.errors import counted, quoted
from pll_core.runtime.open_workers import workers


def _describe(dataset: Dataset) -> str:
    counts = dataset.summary()
    voting = () if dataset.answers is None else ("annotator", "answer")
    photos = () if dataset.photos is None else ("photo",)
    parts = [counted(counts[f"{noun}s"], noun) for noun in (*photos, "item", *voting, "feature")]
    return (
        f"{dataset.receipt}\n{', '.join(parts)}; "
        f"{counted(counts['ambiguous_items'], 'item')} with several candidates.\n"
        f"{counted(len(dataset.labels), 'label')}: {quoted(dataset.labels, 20)}"
    )


def inspect(options: Namespace) -> None:
    dataset = load_inputs(options, "none", "none")
    if dataset.features is not None and kinds_to_embed(dataset):
        dataset.receipt.note(metadata_note(dataset))
    text = (
        json.dumps(dataset.summary(), indent=2) if options.json else printable(_describe(dataset))
    )
    emit(f"{text}\n".encode())


def run(options: Namespace) -> None:
    settings, excluded = dict(options.set), tuple(options.exclude)
    recipe = Recipe(options.method, settings, options.seed, excluded)
    build_method(recipe.method, recipe.settings)
    distinct = pipeline.distinct_choice(options.distinct_groups, options.allow_repeats)
    pipeline.with_task(recipe, distinct, options.allow_none)
    check_out(options, [*input_files(options), options.prior])
    project = None
    if folder := options.project:
        tell_unfinished(folder)
        project = folders.project_to_write(folder)
    with attempt(folder) if folder else nullcontext(), workers(scheduler=options.scheduler):
        asked = {"image": options.image_encoder, "text": options.text_encoder}
        encoders = encoders_to_replace_with(project.store if project else None, asked)
        dataset = load_inputs(options, *encoders)
        say(_describe(dataset))
        check_fits(suffix_of(options), len(dataset.items))
        pipeline.annotator_names(excluded, dataset)
        recipe = replace(
            pipeline.with_task(recipe.suited_to(dataset), distinct, options.allow_none),
            prior=options.prior and read_prior(options.prior, dataset),
            label_weights=changed_weights((), dict(options.label_weight), dataset.labels),
        )
        if folder:
            result = _run_into(folder, project, dataset, recipe)
        else:
            result = pipeline.run(dataset, recipe, ProgressLine())
    write_result(result, options)
    report_run(result)


def _run_into(folder: Path, project: Project | None, dataset: Dataset, recipe: Recipe) -> Result:
    """Keep the data and the run in one step, and return the run under the project's decisions."""
    if project is None:
        return Project(create_store(folder, None, dataset, recipe, "", ProgressLine())).result()
    no_more = dict.fromkeys(KINDS, NONE)  # what was to be embedded has been
    plan = plan_replace(project.store, dataset, project.review.settled(), no_more)
    last = last_recipe(project.store, dataset) or recipe
    if back := [
        name for name in dataset.annotators if name in {*last.excluded} - {*recipe.excluded}
    ]:
        say(f"Note: The last run left out {quoted(back)}, and this one does not. See --exclude.")
    if plan.logged is None:
        return project.result(project.review.add_run(recipe, ProgressLine()))
    for note in plan.change.notes:
        say(f"Note: This replaces the project's data. {note}")
    number = apply_change(project.review, plan, recipe, "", ProgressLine())
    say(
        f"{plan.change.summary}. To add to a project instead, use pll add. "
        f"To take this back: pll history {shlex.quote(str(folder))} --revert {plan.logged.number}"
    )
    return project.result(number)


def rerun(options: Namespace) -> None:
    check_out(options, [options.prior or None])
    tell_unfinished(options.project)
    project = Project.open(options.project)
    folders.check_writable(project.folder)
    last = last_recipe(project.store, dataset := project.dataset) or Recipe()
    check_fits(suffix_of(options), len(dataset.items))
    included = pipeline.annotator_names(options.include, dataset, last.excluded)
    excluded = [n for n in dict.fromkeys([*last.excluded, *options.exclude]) if n not in included]
    build_method(options.method or last.method, settings := dict(options.set))
    with attempt(project.folder), workers(scheduler=options.scheduler):
        result = project.run(
            options.method,
            seed=options.seed,
            exclude=excluded,
            distinct_groups=options.distinct_groups,
            allow_none=options.allow_none,
            prior=options.prior,
            label_weights=dict(options.label_weight),
            progress=ProgressLine(),
            **settings,
        )
    write_result(result, options)
    report_run(result)
