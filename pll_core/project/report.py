"""A self-contained HTML report on a result: its quality, method, annotators and data."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from html import escape

import numpy as np

from pll_core import __version__
from pll_core.analysis.annotators.agreement import agreement
from pll_core.analysis.annotators.quality import AnnotatorReport
from pll_core.analysis.label_trade import label_quality
from pll_core.export.redact_emails import without_addresses
from pll_core.inference.result import Result
from pll_core.project.export_request import Chosen
from pll_core.project.shared_review import SharedReview
from pll_core.storage.database import now

_STYLE = """
body { font: 15px/1.5 system-ui, sans-serif; color: #1d2a2e }
body { max-width: 52rem; margin: 2rem auto; padding: 0 1rem; overflow-wrap: anywhere }
h2 { margin-top: 2rem; color: #0f766e }
table { border-collapse: collapse }
td, th { text-align: left; padding: .2rem 1.5rem .2rem 0; border-bottom: 1px solid #dcded8 }
pre { white-space: pre-wrap }
"""


def _table(header: Sequence[str], rows: Iterable[Iterable[object]]) -> str:
    def line(tag: str, cells: Iterable[object]) -> str:
        return "<tr>" + "".join(f"<{tag}>{escape(str(cell))}</{tag}>" for cell in cells) + "</tr>"

    lines = [line("th", header)] * bool(header) + [line("td", row) for row in rows]
    return f"<table>{''.join(lines)}</table>"


def _facts(facts: Mapping[str, object]) -> str:
    return _table((), facts.items())


def _paragraphs(lines: Iterable[str]) -> str:
    return "".join(f"<p>{escape(line)}</p>" for line in lines)


def quality_sentence(review: SharedReview, run: int | None = None) -> str:
    if (found := review.latest_estimate()) is None:
        return "No audit has been done, so the accuracy is not measured."
    audit, estimate = found
    return f"Audited accuracy: {estimate}. {audit.scope(run or review.store.default_run())}"


def _annotators(result: Result, addresses: bool) -> str:
    if result.dataset.answers is None:
        return _paragraphs(["The data has candidate sets but no annotators."])
    found = agreement(result.dataset)
    if found is None:
        return _paragraphs(
            ["Agreement and annotator quality are not measurable: no item has two answers."]
        )
    report = AnnotatorReport(result)
    table = report.table() if addresses else without_addresses(report.table())
    groups = [
        group.description(table["annotator"][table["group"].isin([group.number])].tolist())
        for group in report.groups
    ]
    rows = [
        (
            p.annotator,
            p.answers,
            "not measurable"
            if np.isnan(p.low)
            else f"{p.accuracy:.0%} ({p.low:.0%} to {p.high:.0%})",
            p.flag,
        )
        for p in table.itertuples()
    ]
    summary = (
        f"Two answers on an item agree {found.observed:.0%} of the time; Krippendorff's alpha "
        f"is {found.alpha:.2f}."
    )
    by_label = [
        (row.label, row.answers, _share(row.observed), f"{row.alpha:.2f}".replace("nan", ""))
        for row in found.by_label.itertuples()
    ]
    return (
        _paragraphs([summary, *groups])
        + _table(("Annotator", "Answers", "Estimated accuracy", "Flag"), rows)
        + "<h3>Agreement on each label</h3>"
        + _table(("Label", "Answers", "Another answer agrees", "Alpha"), by_label)
    )


def _share(value: float) -> str:
    return "" if np.isnan(value) else f"{value:.0%}"


def _labels(result: Result) -> str:
    table = label_quality(result).sort_values("items", ascending=False, kind="stable")
    rows = [
        (label, items, _share(precision), _share(recall))
        for label, items, precision, recall in table.itertuples(index=False)
    ]
    return _table(("Label", "Items", "Estimated precision", "Estimated recall"), rows)


def html_report(review: SharedReview, run: int, chosen: Chosen, *, addresses: bool) -> bytes:
    """The counts are of the chosen items. The audit and the annotators' records cover all."""
    result, rows = chosen.result, chosen.rows
    recipe, title = result.recipe, escape(review.store.name)
    confidence = "recalibrated" if result.calibrated else "an estimate"
    counts = {"Items": len(rows), f"Mean confidence ({confidence})": f"{chosen.accuracy or 0:.1%}"}
    flagged = {name: int(at[rows].sum()) for name, at in result.flags.items()}
    counts |= {f"Flagged: {name}": count for name, count in flagged.items() if count}
    extent = [f"{chosen.extent} The audit, annotators and receipt cover all."] * bool(chosen.why)

    def totals(values: Sequence[str]) -> list[tuple[str, int]]:
        return Counter(values[row] for row in rows.tolist() if values[row]).most_common()

    method = {"method": recipe.method, "seed": recipe.seed, **recipe.settings, **recipe.facts()}
    method["distinct groups"] = recipe.distinct_groups
    if recipe.allow_none:
        method["none of the candidates"] = "allowed"
    method["number of annotators left out"] = len(recipe.excluded)
    sections = {
        "Quality": _paragraphs([*extent, quality_sentence(review, run), *result.notes])
        + _facts(counts),
        "Who decided": _table(("Decided by", "Items"), totals(result.decided_by)),
        "Labels": _table(("Label", "Items"), totals(result.outcomes))
        if chosen.why
        else _labels(result),
        "Method and settings": _facts(method),
        "Annotators": _annotators(result, addresses),
        "Changes to the data": _table(
            ("Change", "Time", "Summary"),
            [(c.number, c.time, c.summary) for c in review.store.history().changes],
        ),
        "Receipt": f"<pre>{escape(str(result.dataset.receipt))}</pre>",
    }
    body = "".join(f"<h2>{name}</h2>{content}" for name, content in sections.items())
    return (
        f'<!doctype html><html lang="en"><meta charset="utf-8"><title>{title}</title>'
        f"<style>{_STYLE}</style><h1>{title}</h1><p>PLL Studio {__version__}, "
        f"{now()[:10]}</p>{body}</html>"
    ).encode()
