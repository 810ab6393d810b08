"""Advice that names a flag of the command line, reworded to name the app's control."""

import re

ROLE_TITLES = {
    "item": "Item id",
    "label": "Labels",
    "annotator": "Annotator",
    "candidates": "Candidates",
    "annotators": "One annotator",
    "labels": "One label",
    "items": "One item",
    "annotator_names": "Who voted",
    "text": "Text",
    "image": "Picture",
    "features": "Feature",
    "truth": "True label",
    "gold": "Known label",
    "group": "Group",
    "time": "Time",
    "count": "Vote count",
    "status": "Status",
    "annotation": "Answer id",
    "parent": "Parent",
    "box": "Box",
}
NO_ROLE, ITEM_PART = "No role", "Part of the item id"
_CONTROLS = {
    "--items": "“Add files”, as “Features, pictures or text”",
    "--truth": "“Add files”, as “True labels”",
    "--gold": "“Add files”, as “Known labels”",
    "--faces": "the choice “Photos, find the faces”",
    "--boxes": "the choice “Photos with boxes”",
    "--names": "“Add files”, as “Names to look for”",
    "--question": "the list “Question”",
    "--layout": "the list “Layout”",
    "--sheet": "the list “Sheet”",
    "--missing": "“Marks for no answer”",
    "--label-separator": "the list “Between labels”",
    "--no-header": "the list “First row”",
    "--header": "the list “First row”",
    "--transpose": "the box “A row for each person”",
    "--anonymous": "the question “What are these votes?”",
    "--again": "the box “Apply it again”",
    "--label-weight": "the tab “Labels” of the Annotators page",
    "--picture-url": "the list “Pictures”",
    "--to-name": "the field “Its toName”",
    "--out": "file name",
}
# Users' text stands in double quotes, and is passed over. A flag's value is left out with it.
_FLAG = re.compile(
    r'"[^"\n]*"'
    r"|(?<![\w-])--column (?P<role>\w+)=(?P<names>[\w,]*\w|\(file name\))?"
    rf"|(?<![\w-])(?P<flag>{'|'.join(_CONTROLS)})(?![\w-])"
    r"(?: (?:[A-Z]{3,}|''|wide|indicator|long|lists|add|replace)(?!\w))?"
)


def with_controls(message: str) -> str:
    """The message with each flag replaced by the control that does the same."""
    return _FLAG.sub(_control, message) if "--" in message else message


def _control(found: re.Match[str]) -> str:
    if found["names"] == "(file name)" or (found["role"] == "annotator" and not found["names"]):
        return "the box “Each file is one annotator”"
    if found["role"] == "item" and "," in (found["names"] or ""):
        return f"“{ITEM_PART}” in the list above the column"
    if role := found["role"]:
        title = ROLE_TITLES.get(role, role) if found["names"] else NO_ROLE
        return f"“{title}” in the list above the column"
    return _CONTROLS.get(found["flag"], found[0])
