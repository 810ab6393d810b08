"""A project's labels: their stable ids, their names, and which were merged into which."""

import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from functools import cached_property
from typing import NamedTuple

from pll_core.data.outcomes import OUTCOMES
from pll_core.runtime.errors import InputError, quoted


def natural_key(name: str) -> tuple[list[tuple[str, int, str]], str]:
    """A total order on names in which "2" comes before "10"."""
    pieces = re.findall(r"([^0-9]*)0*([0-9]*)", name.casefold())
    return [(text, len(digits), digits) for text, digits in pieces], name


def new_label_warning(decided: Iterable[str], known: Collection[str]) -> str:
    """A warning that names the decided labels which are not `known`; "" if all are."""
    spelled = {label.casefold(): label for label in known}
    if not (new := [n for n in dict.fromkeys(decided) if n and n.casefold() not in spelled]):
        return ""
    close = [spelled[c] for n in new[:3] for c in get_close_matches(n.casefold(), spelled, 1)]
    hint = f" Did you mean {quoted(dict.fromkeys(close))}?" * bool(close)
    return (
        f"The project had no label {quoted(new)} so far.{hint} The decisions were recorded; "
        "undo takes them back, and merge_labels corrects a spelling."
    )


def _refuse_outcome(name: str) -> None:
    if name.casefold() in OUTCOMES:
        raise InputError(
            f'"{name}" is no label, so it cannot be merged, renamed or struck out. To take a label '
            "out of all candidate sets, strike that label out."
        )


class LabelEdit(NamedTuple):
    """Merge a label into the one whose id is `to`. Text renames it, and None strikes it out."""

    label: int
    to: int | str | None


@dataclass(frozen=True, eq=False)
class LabelTable:
    """Answers and decisions keep the id that they were given, so an edit can always be undone.

    Every name that a label has had still leads to it, in any letter case, and to no other label.
    `merged_into` gives each merged label's final target, which is itself not merged. A label
    that is `struck` out takes with it all that count as one with it.
    """

    first_names: Mapping[int, str] = field(default_factory=dict)
    renames: tuple[tuple[int, str], ...] = ()
    merged_into: Mapping[int, int] = field(default_factory=dict)
    struck: frozenset[int] = frozenset()

    @cached_property
    def _first_ids(self) -> dict[str, int]:
        return {name.casefold(): id_ for id_, name in self.first_names.items()}

    @cached_property
    def _later_ids(self) -> dict[str, int]:
        return {name.casefold(): id_ for id_, name in self.renames}

    @cached_property
    def _new_names(self) -> dict[int, str]:
        return dict(self.renames)

    @cached_property
    def edits_key(self) -> tuple[tuple[tuple[int, str | int], ...], ...]:
        """Equal for tables that give the same present names, and strike out the same."""
        names = tuple(sorted(self._new_names.items())), tuple(sorted(self.merged_into.items()))
        return names + (tuple((id_, "") for id_ in sorted(self.struck)),) * bool(self.struck)

    @cached_property
    def struck_names(self) -> dict[str, str]:
        """The present names of the labels that are struck out, by their casefolded form."""
        names = sorted(self.present_name("", id_) for id_ in self.struck)
        return {name.casefold(): name for name in names}

    @cached_property
    def merged_sets(self) -> frozenset[frozenset[int]]:
        """The sets of labels that count as one, whichever of them gives the name."""
        sets: dict[int, set[int]] = {}
        for label, target in self.merged_into.items():
            sets.setdefault(target, {target}).add(label)
        return frozenset(map(frozenset, sets.values()))

    def id_of(self, name: str) -> int | None:
        """The label that has or had this name."""
        return self._later_ids.get(name.casefold(), self._first_ids.get(name.casefold()))

    def present_name(self, written: str, id_: int | None) -> str:
        """The name today of a label that was stored as `written`, with this id if it had one."""
        id_ = self._first_ids.get(written.casefold()) if id_ is None else id_
        if id_ is None:
            return written
        target = self.merged_into.get(id_, id_)
        first = self.first_names[target]
        return self._new_names.get(
            target, written if written.casefold() == first.casefold() else first
        )

    def resolve(self, name: str) -> str:
        """The present name of the label that someone calls this today."""
        return self.present_name(name, self.id_of(name))

    def with_names(self, names: Iterable[str]) -> "LabelTable":
        """The table with an id for each of these names."""
        new: dict[str, str] = {}
        for name in names:
            if name and self.id_of(name) is None:
                new.setdefault(name.casefold(), name)
        added = dict(enumerate(new.values(), max(self.first_names, default=0) + 1))
        return replace(self, first_names={**self.first_names, **added}) if new else self

    def edited(self, edits: Iterable[LabelEdit]) -> "LabelTable":
        """A label that is renamed gives its name to all that count as one with it."""
        merged, renames = dict(self.merged_into), list(self.renames)
        struck = set(self.struck)
        for label, to in edits:
            if to is None:
                struck.add(label)
                continue
            source = merged.get(label, label)
            target = label if isinstance(to, str) else merged.get(to, to)
            if isinstance(to, str):
                renames.append((label, to))
            if source != target:
                merged = {k: target if v == source else v for k, v in merged.items()}
                merged[source] = target
                merged.pop(target, None)
        return replace(self, renames=tuple(renames), merged_into=merged, struck=frozenset(struck))

    def edits_for(self, wanted: Mapping[str, str], in_use: Collection[str]) -> list[LabelEdit]:
        """What gives each old label the new name: a merge if that is taken, or else a rename.

        `in_use` are the present names, which all have ids. A pair that holds already is skipped.
        """
        table, edits, known = self, [], {name.casefold(): name for name in in_use}
        leaving = {
            old.casefold() for old, new in wanted.items() if old.casefold() != new.casefold()
        }
        for old, new in wanted.items():
            for name in (old, new):
                _refuse_outcome(name)
                if self.resolve(name).casefold() in self.struck_names:
                    raise InputError(
                        f'"{name}" is struck out. Take that change back first, in the history.'
                    )
            if new.casefold() in leaving - {old.casefold()}:
                raise InputError(
                    f'"{new}" is both a new name and a label to be changed. Make one change at a '
                    "time, so that their order is clear."
                )
            if old.casefold() not in known:
                if table.id_of(old) is not None and table._target(old) == table._target(new):
                    continue
                raise table._no_label(old, in_use)
            if known[old.casefold()] != new:
                edits.append(table._edit(old, new))
                table = table.edited(edits[-1:])
        return edits

    def strikes_for(self, names: Iterable[str], in_use: Collection[str]) -> list[LabelEdit]:
        """What strikes these labels out. One that is struck out already is skipped."""
        known, targets = {name.casefold() for name in in_use}, []
        for name in names:
            _refuse_outcome(name)
            if self.resolve(name).casefold() not in self.struck_names:
                if name.casefold() not in known or (target := self._target(name)) is None:
                    raise self._no_label(name, in_use)
                targets.append(target)
        return [LabelEdit(target, None) for target in dict.fromkeys(targets)]

    def _no_label(self, name: str, in_use: Collection[str]) -> InputError:
        if (now := self.resolve(name)) != name:
            return InputError(f'There is no label "{name}". It is now "{now}".')
        labels = [label for label in in_use if label not in OUTCOMES]
        close = get_close_matches(name, labels, 3) if len(labels) > 20 else []
        hint = f"Did you mean {quoted(close)}?" if close else f"Labels: {quoted(labels, 20)}."
        return InputError(f'There is no label "{name}". {hint}')

    def _target(self, name: str) -> int | None:
        id_ = self.id_of(name)
        return None if id_ is None else self.merged_into.get(id_, id_)

    def _edit(self, old: str, new: str) -> LabelEdit:
        source, target = self._target(old), self._target(new)
        assert source is not None
        if target is None and "|" in new:
            raise InputError(
                f'The name "{new}" holds a "|", which exports put between candidates. Use "/", '
                "for example."
            )
        if target is None or target == source:
            return LabelEdit(self.id_of(new) or source, new)
        if (now := self.resolve(new)).casefold() != new.casefold():
            raise InputError(
                f'"{new}" is an earlier name of "{now}", and files that use it still mean that '
                f'label. Merge "{old}" into "{now}", or choose another name.'
            )
        return LabelEdit(source, target)
