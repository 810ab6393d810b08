"""Telling reviewers what the model has made of their decisions."""

from pll_core.errors import counted
from pll_core.project.workbench import Workbench
from pll_core.result import Result


def is_learning(bench: Workbench, run: int) -> bool:
    return (job := bench.update_job(run)) is not None and job.running


def learning_news(bench: Workbench, run: int, result: Result) -> str:
    """What the model has made of the decisions so far."""
    job, moved = bench.update_job(run), bench.moved.get(run)
    if not bench.journal.ledger.size:
        return ""
    if result.recipe.method != "auto":
        return "Run the method again to let it learn from the decisions."
    if is_learning(bench, run):
        return "The model is learning from the decisions."
    if job is not None and job.problem:
        return f"The model could not be updated. {job.problem}"
    return "" if moved is None else f"The model has learned: {counted(moved, 'other label')} moved."
