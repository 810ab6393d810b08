"""What a column's name suggests about its role, in the points by which readings are scored.

A usual name is worth about as much as clear agreement, so that either can be outweighed.
"""

import re
from functools import lru_cache

from pll_core.readers.tables.role_names import NAMES, key

USUAL = 4.0
_PEOPLE = (
    "annotator|ann(?!s?$)|worker|rater|labell?er|coder|judge|user|person|expert|reviewer|turker|observer|"
    "reader|participant|respondent|assessor|evaluator|contributor|volunteer|grader"
)
_LABELS = (
    "label|answer|response|choice|chosen|rating|vote|annotation|category|class|judge?ment|"
    "decision|verdict|code"
)
_ANNOTATOR = re.compile(
    rf"((amt|mturk|crowd|anon|hashed)_)?({_PEOPLE})s?(_?(ids?|names?|no|number|code|idx))?"
    r"|(who|e_?mail|email_address)|(annotated|labell?ed|completed|rated|coded)_by"
)
_ONE_PERSON = re.compile(
    rf"({_PEOPLE})(_?\d+|_.+|\d+_({_LABELS}|score|grade))|(vote|answer|[awr]|lf)_?\d+"
    rf"|.+_({_PEOPLE})_?(\d+|[a-z])"
)
_ABOUT_A_PERSON = re.compile(
    r".*(^|_)(ids?|names?|age|gender|race|country|education|count|trust|comments?|notes?)(_?\d+)?"
)
_LABEL = re.compile(rf"(.*_)?({_LABELS})s?(_.*|\d+)?")
_SUMMARY = re.compile(
    r"(.*_)?(gold|golden|truth|true|gt|correct|majority|maj|mv|consensus|final|adjudicated|"
    r"aggregated?|agg|hard|soft|mean|avg|average|median|mode|sum|total|agreement|agree|"
    r"pred|predicted|prediction|reference|resolved)(_.*)?"
)
_TOTAL = re.compile(
    r"(n|num|number|count|total|sum|all)(_?(of_)?(votes|responses|raters|annotators))?"
)
_ABOUT_AN_ANSWER = re.compile(
    r"(.*_)?(confidence|conf|certainty|seconds|secs?|ms|duration|elapsed|time|timestamp|date|rt|"
    r"trust|comments?|notes?|reason|explanation|rationales?|split|fold|batch|trial|round|order)"
    r"(_.*|\d+)?"
)
_ANSWER = re.compile(
    r"yes|no|maybe|unsure|true|false|pos(itive)?|neg(ative)?|neu(tral)?|mixed|other|none|"
    r"(dis)?agree|entailment|contradiction"
)


@lru_cache(maxsize=2**16)
def _words(column: str) -> str:
    """The name in snake case, without punctuation. Of "annotations.user", only "user".

    A last part that says nothing alone keeps the one before it, as in R's "Worker.ID".
    """
    parts = key(column).strip(".").split(".")
    size = 2 if parts[-1] in ("id", "name") else 1
    return re.sub(r"\W+", "_", "_".join(parts[-size:])).strip("_")


@lru_cache(maxsize=2**16)
def is_usual(column: str, role: str) -> bool:
    return _words(column).replace("_", "") in _usual(role)


@lru_cache
def _usual(role: str) -> set[str]:
    return {name.replace("_", "") for name in NAMES[role]}


@lru_cache(maxsize=2**16)
def item_hint(column: str | None) -> float:
    if column is None:
        return 0
    if annotator_hint(column) or is_usual(column, "label") or is_usual(column, "annotation"):
        return -USUAL
    if is_usual(column, "item") and "." not in column:
        return USUAL - (_words(column) in ("id", "uuid"))
    id_like = re.search(r"(^|_)(id|idx|filename)$|^(name|sample|example|stimulus)$", _words(column))
    return float(bool(id_like) or is_usual(column, "image") or is_usual(column, "text"))


@lru_cache(maxsize=2**16)
def annotator_hint(column: str) -> float:
    if is_usual(column, "annotator"):
        return USUAL + 2
    return USUAL * bool(_ANNOTATOR.fullmatch(_words(column)))


def may_be_author(column: str) -> bool:
    """Whether an annotator's name, such as "user_id", is as usual for whoever wrote an item."""
    return _words(column).startswith("user")


@lru_cache(maxsize=2**16)
def label_hint(column: str) -> float:
    if is_usual(column, "label") or is_usual(column, "candidates"):
        return USUAL
    if is_summary(column) or is_about_an_answer(column) or annotator_hint(column):
        return -3
    if re.search(r"(^|_)(ids?|idx)$", _words(column)):
        return -1
    return 1.5 * bool(_LABEL.fullmatch(_words(column)))


@lru_cache(maxsize=2**16)
def is_one_person(column: str) -> bool:
    """Whether this is a name such as rater_2, for a column of one annotator's votes."""
    words = re.sub(r"\W+", "_", key(column))
    return bool(_ONE_PERSON.fullmatch(words)) and not (
        _ABOUT_A_PERSON.fullmatch(words) or is_about_an_answer(column) or is_summary(column)
    )


def is_summary(column: str) -> bool:
    """Whether the name says that the column is the truth, or is worked out from the votes."""
    return bool(_SUMMARY.fullmatch(_words(column))) and _words(column) not in ("true", "agree")


def is_an_answer(column: str) -> bool:
    """Whether the name is itself a usual label, such as "yes" or "neutral"."""
    return bool(_ANSWER.fullmatch(_words(column)))


def is_total(column: str) -> bool:
    """Whether the name says that the column counts votes, and not of which label."""
    return bool(_TOTAL.fullmatch(key(column)))


def is_about_an_answer(column: str) -> bool:
    return bool(_ABOUT_AN_ANSWER.fullmatch(_words(column)))
