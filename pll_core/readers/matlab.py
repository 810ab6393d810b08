"""MATLAB files, v5 and v7.3."""

import io
import warnings
from typing import Any

import numpy as np
from scipy import io as scipy_io
from scipy import sparse

from pll_core.arrays import Matrix
from pll_core.errors import InputError, quoted
from pll_core.readers.reading import Choices, ItemData, Reading, Reply
from pll_core.readers.roles import key
from pll_core.readers.source import Source
from pll_core.receipt import FileReceipt

_NAMES = {
    "features": ("data", "features", "feature", "x", "fea", "train_data", "x_train"),
    "candidates": (
        "partial_target", "partial_targets", "candidates", "candidate_labels", "partial_labels",
        "partial_label", "p_target", "train_p_target", "partial_y", "pl", "s",
    ),
    "truth": ("target", "targets", "truth", "true_labels", "gnd", "labels", "label", "y"),
}  # fmt: skip
_MOST_CELLS = 500_000_000


def is_matlab(source: Source) -> bool:
    return source.suffix == ".mat" or source.content.startswith((b"MATLAB ", b"\x89HDF"))


def read_matlab(source: Source, choices: Choices) -> Reading:
    """Items and labels are named by their position, counted from 0."""
    arrays = matrices(source)
    roles = _roles(source.name, arrays, choices)
    features = arrays[roles["features"]] if "features" in roles else None
    candidates = arrays[roles["candidates"]]
    features, candidates = _oriented(source.name, roles, features, candidates)
    if not np.isin(candidates, (-1, 0, 1)).all():
        item, label = np.argwhere(~np.isin(candidates, (-1, 0, 1)))[0]
        raise InputError(
            f'{source.name}, "{roles["candidates"]}", item {item}: label {label} is marked '
            f"{candidates[item, label]:g}. Mark candidates with 1 and the rest with 0."
        )
    ids = [str(row) for row in range(len(candidates))]
    labels = [str(column) for column in range(candidates.shape[1])]
    replies = [
        Reply(item, "", tuple(labels[c] for c in np.flatnonzero(row > 0)))
        for item, row in zip(ids, candidates, strict=True)
    ]
    items = ItemData(source.name, ids, len(ids), unit="item", places=range(len(ids)))
    if features is not None:
        items.features = np.where(np.isfinite(features), features, np.nan)
        items.feature_names = [f"{roles['features']}[{n}]" for n in range(features.shape[1])]
    if "truth" in roles:
        place = f'{source.name}, "{roles["truth"]}"'
        items.fields["truth"] = _truth(place, arrays[roles["truth"]], candidates)
    used = {role: [name] for role, name in roles.items()}
    if others := [name for name in arrays if name not in roles.values()]:
        used["not used"] = others
    notes = [f"{source.name}: items and labels are named by their position, counted from 0."]
    receipt = FileReceipt(source.name, "MATLAB", len(ids), used)
    return Reading(receipt, replies, items, bare_sets=True, labels=labels, notes=notes)


def matrices(source: Source) -> dict[str, Matrix]:
    """Every numeric matrix in the file, dense, by its dotted path through any structs."""
    stream = io.BytesIO(source.content)
    found: dict[str, Any] = {}
    try:
        if b"\x89HDF" in (source.content[:4], source.content[512:516]):
            import h5py

            with h5py.File(stream) as file:
                _collect_hdf5(file, "", found)
        else:
            with warnings.catch_warnings(action="ignore"):
                _collect(scipy_io.loadmat(stream, spmatrix=False), "", found)
        for name, values in found.items():
            if np.prod(values.shape, dtype=float) > _MOST_CELLS:
                raise InputError(f'{source.name}: "{name}" is too large. Reduce its columns.')
            if sparse.issparse(values):
                values.check_format(full_check=True)
        dense = {n: v.toarray() if sparse.issparse(v) else v for n, v in found.items()}
    except InputError:
        raise
    except Exception:  # both libraries raise many kinds of error on a damaged file
        raise InputError(
            f"{source.name} is not a readable MATLAB file. Copy it again, or save it with -v7."
        ) from None
    return {n: v.astype(float) for n, v in dense.items() if v.ndim == 2 and v.size > 1}


def _collect(variables: dict[str, Any], prefix: str, found: dict[str, Any]) -> None:
    for name, value in variables.items():
        if name.startswith("__"):
            continue
        if value.dtype.names and value.size == 1:
            _collect({f: value[f].item() for f in value.dtype.names}, f"{prefix}{name}.", found)
        elif value.dtype.kind in "biuf":
            found[prefix + name] = value


def _collect_hdf5(group: Any, prefix: str, found: dict[str, Any]) -> None:
    import h5py

    for name in group:
        # A link could lead to another file on this machine.
        if name.startswith("#") or not isinstance(group.get(name, getlink=True), h5py.HardLink):
            continue
        node = group[name]
        if "MATLAB_sparse" in node.attrs:
            starts = node["jc"][:].astype(np.int64)
            values, rows = (
                node[part][:] if part in node else np.zeros(0) for part in ("data", "ir")
            )
            shape = (int(node.attrs["MATLAB_sparse"]), len(starts) - 1)
            found[prefix + name] = sparse.csc_array((values, rows.astype(np.int64), starts), shape)
        elif isinstance(node, h5py.Group):
            _collect_hdf5(node, f"{prefix}{name}.", found)
        elif _is_plain_matrix(node):
            found[prefix + name] = np.asarray(node).T  # MATLAB stores columns first


def _is_plain_matrix(node: Any) -> bool:
    numeric = node.dtype.kind in "biuf" and node.attrs.get("MATLAB_class") != b"char"
    return numeric and not node.external and not node.is_virtual and node.size <= _MOST_CELLS


def _roles(file: str, arrays: dict[str, Matrix], choices: Choices) -> dict[str, str]:
    """Variables by role: as the user says, else by name, else by what they hold."""
    roles = {}
    short = {key(name.rsplit(".", 1)[-1]): name for name in reversed(arrays)}
    for role in _NAMES:
        for name in choices.columns.get(role, ())[:1]:
            if (found := name if name in arrays else short.get(key(name))) is None:
                raise InputError(f'{file} has no matrix "{name}". It has {quoted(arrays)}.')
            roles[role] = found
    for role, names in _NAMES.items():
        usual = [short[n] for n in names if n in short and short[n] not in roles.values()]
        if usual and role not in choices.columns:
            roles[role] = usual[0]
    ticks = [n for n, v in arrays.items() if min(v.shape) > 1 and np.isin(v, (-1, 0, 1)).all()]
    if "candidates" not in roles:
        # One mark per item is the truth; more are candidates.
        sets = [n for n in ticks if (arrays[n] > 0).sum() > max(arrays[n].shape)]
        sets = [name for name in sets if name != roles.get("features")]
        if len(sets) != 1:
            raise InputError(
                f"{file}: cannot tell which matrix holds the candidates among "
                f'{quoted(arrays) or "none"}. Call it "partial_target", or name it with '
                "--column candidates=NAME."
            )
        roles = {role: name for role, name in roles.items() if name != sets[0]}
        roles["candidates"] = sets[0]
    rest = [n for n, v in arrays.items() if n not in (*roles.values(), *ticks) and min(v.shape) > 1]
    if "features" not in roles and "features" not in choices.columns and rest:
        if len(rest) > 1:
            raise InputError(
                f"{file}: {quoted(rest)} could each be the features. "
                "Name one with --column features=NAME."
            )
        roles["features"] = rest[0]
    return roles


def _oriented(
    file: str, roles: dict[str, str], features: Matrix | None, candidates: Matrix
) -> tuple[Matrix | None, Matrix]:
    """Both with one row per item. The shared size is the item count; of two, the larger."""
    shared = set(candidates.shape) & set((candidates if features is None else features).shape)
    if not shared:
        assert features is not None
        raise InputError(
            f'{file}: "{roles["features"]}" is {features.shape[0]} x {features.shape[1]} and '
            f'"{roles["candidates"]}" is {candidates.shape[0]} x {candidates.shape[1]}, so they '
            "do not describe the same items. Save both with one row or column per item."
        )
    n_items = max(shared)
    if features is not None and len(features) != n_items:
        features = features.T
    return features, candidates.T if candidates.shape[1] == n_items else candidates


def _truth(place: str, target: Matrix, candidates: Matrix) -> list[str]:
    n_items, n_labels = candidates.shape
    if target.size == n_items and min(target.shape) == 1:
        numbers = np.nan_to_num(target.ravel(), nan=-9).astype(int)
        # MATLAB counts from 1, unless counting from 0 fits the candidates better.
        padded = np.pad(candidates > 0, ((0, 0), (0, 1)))
        options = [np.where((n >= 0) & (n < n_labels), n, -1) for n in (numbers - 1, numbers)]
        truth = max(options, key=lambda n: padded[np.arange(n_items), n].sum())
    elif target.shape in (candidates.shape, candidates.shape[::-1]):
        marks = (target.T if target.shape[1] == n_items else target) > 0
        truth = np.where(marks.sum(axis=1) == 1, marks.argmax(axis=1), -1)
    else:
        raise InputError(
            f"{place}: its shape {target.shape} does not fit {n_items} items and {n_labels} "
            "labels. Correct it, or leave it out with --column truth=."
        )
    return [str(label) if label >= 0 else "" for label in truth]
