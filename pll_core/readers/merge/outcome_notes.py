"""What is worth a second look once the files have been read."""

from collections import defaultdict
from collections.abc import Sequence

from pll_core.data.receipt import Receipt
from pll_core.readers.records.file_content import ReadOptions
from pll_core.readers.records.name_hints import is_summary
from pll_core.readers.tables.role_names import ITEM_ROLES, key
from pll_core.runtime.errors import InputError, quoted

_SAME = {"label": "candidates", "candidates": "label", "gold": "gold mark"}
_MAX_NAMES = 1000


def check_used(options: ReadOptions, receipt: Receipt) -> None:
    """Say which of the user's corrections changed nothing.

    A column about the items may be in any one file, but must be in some.
    """
    for role, names in options.columns.items():
        found = (f.columns.get(r, ()) for f in receipt.files for r in (role, _SAME.get(role, "")))
        used = {key(name) for columns in found for name in columns}
        others = set(map(key, names)) - used
        if role not in ITEM_ROLES:
            if names and not used:
                receipt.note(
                    f"{quoted(names)} was named for the role {role}, but went unused, "
                    "since files of this layout have no such column."
                )
        elif not all(any(n.endswith(u) or u.endswith(n) for u in used) for n in others):
            raise InputError(
                f"No file has the columns {quoted(names)} for {role}. Check the names."
            )


def note_summaries(annotators: Sequence[str], receipt: Receipt) -> None:
    """Such as the rows of a long table whose annotator is "majority" or "gold"."""
    found = [name for name in annotators[:_MAX_NAMES] if is_summary(name)]
    if 0 < 2 * len(found) < len(annotators):
        receipt.note(
            f"{quoted(found)} votes as an annotator, but is named like the truth or a summary of "
            "the votes. If it is no person, delete its answers from the file."
        )


def note_alike_names(kind: str, names: Sequence[str], receipt: Receipt) -> None:
    """Such as Bob and bob. They stay apart, since ids may well differ in letter case alone."""
    joined = "\0".join(names)
    if (folded := joined.casefold()) == joined or len(set(folded.split("\0"))) >= len(names):
        return
    alike = defaultdict(list)
    for name in names:
        alike[name.casefold()].append(name)
    groups = [quoted(own) for own in alike.values() if len(own) > 1]
    more = f", and {len(groups) - 5:,} more" if len(groups) > 5 else ""
    receipt.note(
        f"{kind} that look like one name were kept apart: {'; '.join(groups[:5])}{more}. "
        "If they are the same, spell them alike in the file."
    )
