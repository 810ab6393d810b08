"""The meaning of one cell: a name, a flag, or a set of labels."""

import ast
import json
import re
import unicodedata
import warnings
from collections import Counter
from collections.abc import Iterable
from typing import Any

from pll_core.readers.tables.categorical import Categorical
from pll_core.readers.tables.limits import MAX_DEPTH, too_deep
from pll_core.runtime.array_types import Mask

TRUE = frozenset({"true", "yes", "y", "x", "on", "1", "1.0"})
FALSE = frozenset({"false", "no", "n", "off", "0", "0.0", ""})
TICKS = TRUE | FALSE
PATH_JOIN = " > "
_QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
# Exports put an apostrophe before text that a spreadsheet would run as a formula.
_ESCAPED_FORMULA = re.compile(r"'+[=+@-].", re.DOTALL)


def clean(text: str) -> str:
    """Trim spaces, normalise Unicode to NFC, and remove the apostrophe that escapes a formula."""
    text = text.strip()
    if not text.isascii():
        text = unicodedata.normalize("NFC", text.strip("\u200b").strip())
    return text[1:] if text.startswith("'") and _ESCAPED_FORMULA.match(text) else text


def cell_text(value: Any) -> str:
    """A stored value as a person would have typed it."""
    if isinstance(value, str):
        return value if value.isascii() else value.encode(errors="replace").decode()
    if value is None or value != value:
        return ""
    if isinstance(value, bool | list | dict):
        return json.dumps(value, default=str, skipkeys=True)
    if isinstance(value, float) and value.is_integer() and abs(value) < 2**63:
        return str(int(value))
    return str(value)


def plain_number(cell: str) -> str:
    """The cell with a whole number such as 1.0 or 1.00e+00 written as 1."""
    if ("." in cell or "+" in cell) and re.fullmatch(r"-?\d+\.0+|-?\d(\.\d+)?[eE]\+0\d", cell):
        return str(int(number)) if (number := float(cell)).is_integer() and len(cell) < 30 else cell
    return cell


def parsed_json(cell: str) -> Any:
    """Parse a cell as JSON. Raises `ValueError` if it is invalid or nested too deeply."""
    try:
        value = json.loads(cell)
    except RecursionError:
        raise ValueError("nested too deeply") from None
    if cell.count("[") + cell.count("{") > MAX_DEPTH and too_deep(value):
        raise ValueError("nested too deeply")
    if "\\ud" in cell or "\\uD" in cell:  # half of a surrogate pair could never be printed or saved
        return json.loads(json.dumps(value, ensure_ascii=False).encode(errors="replace"))
    return value


def is_true(value: Any) -> bool:
    return str(value).casefold() in TRUE


def is_one_mark(values: Iterable[str]) -> bool:
    """Whether a column is empty but for one value, as where a form writes the chosen option."""
    return len(own := set(values)) == 2 and "" in own and max(own).casefold() not in FALSE


def ticked_rows(cells: Categorical[str]) -> Mask:
    return cells.where() if is_one_mark(cells.values) else cells.where(is_true)


def literal(cell: str) -> Any:
    """The list or object that a cell holds in JSON or Python syntax; None for plain text."""
    if cell[:1] + cell[-1:] not in ("[]", "{}", "()"):
        return None
    try:
        return parsed_json(cell)
    except ValueError:
        pass
    inner = re.sub(rf"np\.\w+\(({_QUOTED}|[\d.-]+)\)", r"\1", cell[1:-1].strip())
    if re.fullmatch(rf"(?:(?:{_QUOTED}|-?[\d.]+)(?:\s+|$))+", inner):  # as NumPy prints arrays
        inner = ",".join(re.findall(rf"{_QUOTED}|-?[\d.]+", inner)) + (
            "," if cell[0] != "(" else ""
        )
    try:
        with warnings.catch_warnings(action="ignore"):
            value = ast.literal_eval(cell[0] + inner + cell[-1])
    except (ValueError, SyntaxError, TypeError, MemoryError, RecursionError):
        return None
    if isinstance(value, tuple | set):
        return sorted(value, key=str)
    return value if isinstance(value, list | dict) else None


def objects_in(cell: str) -> list[dict[Any, Any]]:
    """The objects in a cell that holds one JSON or Python object, or a list of them."""
    parsed = literal(cell)
    return [e for e in (parsed if isinstance(parsed, list) else [parsed]) if isinstance(e, dict)]


def names_in(value: Any) -> tuple[str, ...]:
    """The labels in a parsed value: a scalar, a list, or a `choices` or `taxonomy` object."""
    if isinstance(value, dict):
        if isinstance(paths := value.get("taxonomy"), list):
            return tuple(PATH_JOIN.join(names_in(path)) for path in paths)
        if isinstance(choices := value.get("choices"), list):  # a nested choice is a list
            return tuple(filter(None, (PATH_JOIN.join(names_in(choice)) for choice in choices)))
        return names_in(value.get("choices", value.get("rating")))
    if isinstance(value, list):
        return tuple(name for entry in value for name in names_in(entry))
    if isinstance(value, bool):
        return (json.dumps(value),)
    if isinstance(value, float) and value.is_integer():
        return (str(int(value)),)
    name = "" if value is None else clean(str(value).encode(errors="replace").decode())
    return (name,) if name else ()


def one_cell(cell: str) -> tuple[str, ...]:
    """The labels in a cell that holds either a literal or one label as bare text."""
    parsed = literal(cell)
    return names_in(cell if parsed is None else parsed)


def label_sets(
    cells: Categorical[str], *, expect_sets: bool, separator: str | None = None
) -> Categorical[tuple[str, ...]]:
    """Split a column of `a|b`, `a;b`, `a, b` or list literals.

    The column's separator is the first of | ; and comma that it uses, so that "Smith, J|Doe, A"
    holds two labels. Unless `expect_sets`, a semicolon or comma separates only where the parts
    are labels elsewhere in the column: "Yes, surely" is then one label. An empty `separator`
    turns splitting off.
    """
    sets: dict[str, tuple[str, ...]] = {}
    plain = {}
    for cell in cells.values:
        if (parsed := literal(cell)) is not None:
            sets[cell] = names_in(parsed)
        else:
            listed = re.fullmatch(r"\[([^\[\]]*)\]|\{([^{}]*)\}", cell) if expect_sets else None
            plain[cell] = cell[1:-1] if listed else cell
    # Brackets are list syntax only if some cell lists several labels in them: [a, b].
    if not any(cell != body and re.search("[|;,]", body) for cell, body in plain.items()):
        plain = {cell: cell for cell in plain}
    for mark in "|;," if separator is None else [separator] * bool(separator):
        known = {name for names in sets.values() for name in names}
        split = {
            c: _split(body, mark) for c, body in plain.items() if mark in body and body not in known
        }
        first = expect_sets and all(len(names) < 2 for names in sets.values())
        if not (first or mark in ("|", separator)):
            known |= {body for body in plain.values() if mark not in body}
            split = split if _parts_recur(list(split.values()), known) else {}
        sets |= {cell: names for cell, names in split.items() if names}
        plain = {cell: body for cell, body in plain.items() if cell not in sets}
    sets |= {cell: names_in(body) for cell, body in plain.items()}
    return cells.map(sets.__getitem__)


def _split(cell: str, mark: str) -> tuple[str, ...]:
    return names_in(cell.split(mark))


def _parts_recur(splits: list[tuple[str, ...]], known: set[str]) -> bool:
    """Whether most of these cells are made of parts that are known or occur in other cells."""
    seen = Counter(name for names in splits for name in set(names))
    matching = sum(all(name in known or seen[name] > 1 for name in names) for names in splits)
    any_known = any(name in known for name in seen)
    return any_known and 2 * matching >= len(splits)
