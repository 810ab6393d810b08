"""Telling reviewers what the model has made of their decisions."""

from pll_core.errors import counted
from pll_core.project.workbench import Workbench
from pll_core.result import Result


def is_learning(bench: Workbench) -> bool:
    return bench.update_job is not None and bench.update_job.running


def learning_news(bench: Workbench, result: Result) -> str:
    """What the model has made of the decisions so far."""
    job, moved = bench.update_job, bench.moved
    if not bench.journal.ledger.size:
        return ""
    if result.recipe.method != "auto":
        return "Run the method again to let it learn from the decisions."
    if is_learning(bench):
        return "The model is learning from the decisions."
    if job is not None and job.problem:
        return f"The model could not be updated. {job.problem}"
    return "" if moved is None else f"The model has learned: {counted(moved, 'other label')} moved."
