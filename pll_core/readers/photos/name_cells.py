"""The names in a cell of a table, or in a field of a photo's metadata."""

import re

from pll_core.readers.tables.cells import clean, parsed_json

_NOBODY = re.compile(
    r"|[?\s-]+|n/a|na|none|null|nan|faces?|human face|head|person|people|object|ignored"
    r"|\W?(?:an? |name )?(?:unknown|unnamed|unidentified|unconfirmed|not (?:known|identified))"
    r"(?: (?:person|people|face|man|men|woman|women|boy|girl|child|baby|male|female|guest))?\W?",
    re.IGNORECASE,
)
_PROSE = re.compile(
    r" (?:and|&|with) |:|\b(?:left|right|cent(?:re|er)|middle|seated|standing|not pictured)\b"
    r"|\([lrc]\)|\bl ?[-–/] ?r\b",
    re.IGNORECASE,
)
_TWO_COMMAS = re.compile(r"[^,\d]+(?:, (?!Jr|Sr|II)[^,\d]+){2,}")


def person(cell: str) -> str:
    """A name, or "" for the marks and words that name nobody."""
    name = " ".join(clean(cell).split())
    return "" if _NOBODY.fullmatch(name) else name


def is_prose(cell: str) -> bool:
    """Whether this must be read like a caption: "Ann and Bo Lee", "Ann Lee (left)"."""
    return not cell.islower() and _PROSE.search(cell) is not None


def names_in(cell: str) -> list[str]:
    """A single comma parts names only if each side has several words. Prose is left whole."""
    if cell.startswith("[") and cell.endswith("]"):
        try:
            parts = list(map(str, parsed_json(cell)))
        except ValueError:
            parts = [part.strip("'\" ") for part in cell[1:-1].split(",")]
    elif ":" in cell and "|" not in cell and is_prose(cell):
        parts = [cell]
    else:
        parts = re.split(r"[|;\n]", cell)
        is_list = all(len(p.split()) > 1 for p in cell.split(",")) or _TWO_COMMAS.fullmatch(cell)
        if len(parts) == 1 and is_list and not is_prose(cell):
            parts = cell.split(",")
    return list(filter(None, map(person, parts)))
