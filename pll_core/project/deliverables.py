"""Everything that a project can be exported as."""

from dataclasses import replace

from pll_core.insight.annotators import AddressBook
from pll_core.project.export import WRITERS
from pll_core.project.label_studio import pre_annotations
from pll_core.project.report import html_report
from pll_core.project.workbench import Workbench
from pll_core.result import Result

SUFFIXES = (*WRITERS, ".json", ".html")


def without_reviewers_addresses(result: Result) -> Result:
    return replace(result, reviewers=tuple(map(AddressBook().hide, result.reviewers or ())) or None)


def deliverable(
    bench: Workbench,
    suffix: str,
    run: int | None = None,
    *,
    probabilities: bool = False,
    addresses: bool = False,
) -> bytes:
    """A table, `.json` for Label Studio, or the `.html` report.

    Unless `addresses`, people who are known by e-mail address get a number instead.
    """
    result = bench.result(run) if addresses else without_reviewers_addresses(bench.result(run))
    if suffix == ".json":
        return pre_annotations(result)
    if suffix == ".html":
        return html_report(bench, run, result, addresses=addresses)
    return WRITERS[suffix](result.to_frame(probabilities=probabilities))
