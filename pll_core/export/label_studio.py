"""A result as Label Studio tasks, and a labelling configuration that shows them."""

import base64
import json
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any
from urllib.parse import quote
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from pll_core.data.dataset import Dataset
from pll_core.data.outcomes import OUTCOMES
from pll_core.data.pictures import UnreadablePictureError
from pll_core.export.original_pictures import original_name
from pll_core.export.redact_emails import has_address
from pll_core.inference.result import Result
from pll_core.readers.tables.cells import PATH_JOIN, parsed_json
from pll_core.readers.tools.label_studio import TOOL
from pll_core.readers.tools.label_studio_tasks import ID_FIELDS
from pll_core.runtime.array_types import Indices

INLINE = "inline"
_SERVED = re.compile(r"[a-zA-Z][\w+.-]+://|/data/|data:")
_TAGS = {
    "Audio": re.compile(r"\.(wav|mp3|flac|ogg|m4a)($|[?&])", re.IGNORECASE),
    "Video": re.compile(r"\.(mp4|webm)($|[?&])", re.IGNORECASE),
}


@dataclass(frozen=True)
class Editor:
    """What a Label Studio project calls things: as in the loaded export, or else our own names.

    `fields` are the loaded tasks' data fields with their types, and `roles` names the field that
    holds the pictures, the text and so on. `known` says whether the export held `to_name`.
    """

    from_name: str
    to_name: str
    control: str
    fields: dict[str, str]
    roles: dict[str, str]
    known: bool

    @classmethod
    def of(cls, dataset: Dataset, from_name: str = "", to_name: str = "") -> "Editor":
        files = [file for file in dataset.receipt.files if file.format == TOOL]
        roles: dict[str, str] = {
            role: file.columns[role][0]
            for file in reversed(files)
            for role in ("image", "text", "group", "truth", "gold")
            if role in file.columns
        }
        fields = {n: kind for f in files for n, kind in f.editor.get("fields", {}).items()}
        if dataset.references or dataset.pictures:
            roles.setdefault("image", "image")
        if dataset.texts or not (fields or "image" in roles):
            roles.setdefault("text", "text")
        # The newest export is the likeliest to fit, and JSON says more than CSV.
        last = max(reversed(files), key=lambda file: "object" in file.columns, default=None)
        told = last.columns.get("object", [""])[0] if last else ""
        paths = last and any(PATH_JOIN in label for label in dataset.labels)
        control = last.editor.get("control") if last else None
        if paths and last and control == "choices" and not told:
            control = "nested choices"
        return cls(
            from_name or (last and last.question) or "label",
            to_name or told or roles.get("image") or roles.get("text") or next(iter(fields)),
            control or ("taxonomy" if paths else "choices"),
            fields,
            roles,
            bool(told or not last),
        )

    def answer(self, label: str) -> dict[str, Any] | None:
        """The label as this control gives it; None if it cannot."""
        kind = self.control.removeprefix("nested ")
        value: Any = [label if self.control == "choices" else label.split(PATH_JOIN)]
        if kind == "rating":
            value = int(label) if label.isdecimal() else None
        if not label or value is None:
            return None
        names = {"from_name": self.from_name, "to_name": self.to_name}
        return names | {"type": kind, "value": {kind: value}}


def tasks(
    result: Result,
    rows: Indices,
    editor: Editor,
    *,
    predictions: bool = True,
    picture_url: str = "",
    addresses: bool = False,
) -> bytes:
    """The tasks as JSON. Each names its item, by which its annotations find their way back."""
    dataset = result.dataset
    columns = _data_columns(dataset, editor, addresses)
    found = []
    for row in rows.tolist():
        data = {
            name: _typed(cells[row], editor.fields.get(name)) for name, cells in columns.items()
        }
        if "image" in editor.roles:
            data[editor.roles["image"]] = _picture_address(dataset, row, picture_url)
        task: dict[str, Any] = {"data": data}
        if predictions and (answer := editor.answer(result.labels[row])):
            score = round(float(result.confidence[row]), 6)
            version = f"pll-{result.recipe.method}"
            task["predictions"] = [{"model_version": version, "score": score, "result": [answer]}]
        found.append(task)
    return json.dumps(found, ensure_ascii=False, indent=1).encode()


def _data_columns(dataset: Dataset, editor: Editor, addresses: bool) -> dict[str, Sequence[str]]:
    """Metadata with e-mail addresses stays behind, since numbers for them would come back."""
    columns: dict[str, Sequence[str]] = dict.fromkeys(editor.fields, [""] * len(dataset.items))
    for name, column in _metadata(dataset).items():
        if addresses or name in columns or not has_address(column):
            columns[name] = column.to_pylist()
    held = {"text": dataset.texts or dataset.items, "group": dataset.groups}
    for role, cells in (held | {"truth": dataset.truth, "gold": dataset.gold}).items():
        if cells and role in editor.roles:
            columns[editor.roles[role]] = cells
    return {ID_FIELDS[0]: dataset.items} | columns | {ID_FIELDS[1]: dataset.items}


def _metadata(dataset: Dataset) -> dict[str, Any]:
    table = dataset.metadata_table
    return {} if table is None else {n: table[n].fill_null("") for n in table.column_names}


def _typed(cell: str, kind: str | None) -> Any:
    with suppress(ValueError):
        return parsed_json(cell or "null") if kind == "json" else cell
    return cell


def _picture_address(dataset: Dataset, row: int, prefix: str) -> str:
    name = original_name(dataset, row) or dataset.items[row]
    if prefix == INLINE and dataset.pictures and (picture := dataset.pictures[row]):
        with suppress(UnreadablePictureError):
            kind = "png" if (content := picture.read()).startswith(b"\x89PNG") else "jpeg"
            return f"data:image/{kind};base64,{base64.b64encode(content).decode()}"
    if prefix in ("", INLINE) or _SERVED.match(name):
        return name
    return prefix + "/" * (prefix[-1] not in "/=") + quote(name.replace("\\", "/"))


def has_bare_names(dataset: Dataset, rows: Indices) -> bool:
    """Whether any of these items' pictures is known by a file name, and not by an address."""
    if (names := dataset.references) is None:
        return bool(dataset.pictures)
    return any(not _SERVED.match(names[row]) for row in rows.tolist() if names[row])


def configuration(dataset: Dataset, editor: Editor) -> bytes:
    """The XML for a new Label Studio project's labelling interface."""
    view, roles = Element("View"), editor.roles
    shown = {roles[role]: role.title() for role in ("image", "text") if role in roles}
    for name, column in _metadata(dataset).items():
        if name in editor.fields and re.fullmatch(r"\w+", name):
            cell = next(filter(None, column.to_pylist()), "")
            shown[name] = next((tag for tag, ends in _TAGS.items() if ends.search(cell)), "Text")
    for at, (field, tag) in enumerate(shown.items()):
        name = f"{field}_shown" if field in (editor.from_name, editor.to_name) else field
        SubElement(view, tag, name=name if at else editor.to_name, value=f"${field}")
    names = {"name": editor.from_name, "toName": editor.to_name}
    if editor.control == "rating":
        most = max((int(label) for label in dataset.labels if label.isdecimal()), default=5)
        SubElement(view, "Rating", names, maxRating=str(max(most, 5)))
    else:
        nested = {"allowNested": "true"} if editor.control == "nested choices" else {}
        control = SubElement(view, editor.control.split()[-1].title(), names | nested)
        nodes: dict[tuple[str, ...], Element] = {(): control}
        for label in (name for name in dataset.labels if name not in OUTCOMES):
            path = (label,) if editor.control == "choices" else tuple(label.split(PATH_JOIN))
            for part in (path[:depth] for depth in range(1, len(path) + 1)):
                if part not in nodes:
                    nodes[part] = SubElement(nodes[part[:-1]], "Choice", _choice(part[-1]))
    indent(view)
    return f"{tostring(view, 'unicode')}\n".encode()


def _choice(name: str) -> dict[str, str]:
    """In a value, a dollar sign would name a data field. The alias is what gets saved."""
    return {"value": name.replace("$", "\uff04"), "alias": name} if "$" in name else {"value": name}
