"""Reading one table or matrix of annotations in whichever format it has."""

from types import ModuleType

import numpy as np
from scipy import sparse

from pll_core.readers.arrays.mat_file import is_matlab
from pll_core.readers.arrays.numpy_files import only_matrix
from pll_core.readers.layouts.matlab import read_matlab
from pll_core.readers.layouts.matrix import is_candidate_matrix, read_candidate_matrix
from pll_core.readers.records.agreement import sum_steadiness
from pll_core.readers.records.file_content import (
    Alternative,
    FileContent,
    NoLabelsError,
    ReadOptions,
    UndecidedError,
)
from pll_core.readers.records.vote_shares import shared_votes
from pll_core.readers.structure.choose import LAYOUTS, read_plain
from pll_core.readers.tables.frames import InMemory, read_frame
from pll_core.readers.tables.role_names import ROLES
from pll_core.readers.tables.source import Source
from pll_core.readers.tables.table import Table
from pll_core.readers.tools import (
    argilla,
    crowdflower,
    cvat,
    doccano,
    label_studio,
    labelbox,
    mturk,
    prodigy,
    sagemaker,
    toloka,
    zooniverse,
)
from pll_core.readers.tools.corrections import read_export
from pll_core.runtime.errors import InputError

_TOOLS = (
    cvat, mturk, toloka, zooniverse, prodigy, argilla, crowdflower, sagemaker, labelbox,
    label_studio, doccano,
)  # fmt: skip
_OWN_LAYOUT = {"annotators", "labels", "items"}  # roles that only a plain table has


def _tool(table: Table) -> ModuleType | None:
    return next((tool for tool in _TOOLS if tool.matches(table)), None)


def tool_name(table: Table) -> str | None:
    return tool.TOOL if (tool := _tool(table)) else None


def is_tool_export(table: Table) -> bool:
    return _tool(table) is not None


def check_options(options: ReadOptions) -> None:
    if unknown := [role for role in options.columns if role not in ROLES]:
        raise InputError(f'"{unknown[0]}" is not a role for a column. Roles: {", ".join(ROLES)}.')
    if options.layout not in (None, *LAYOUTS):
        raise InputError(f'"{options.layout}" is not a layout. Layouts: {", ".join(LAYOUTS)}.')


def read_rows(table: Table, options: ReadOptions) -> FileContent:
    is_plain = options.layout or options.transpose or _OWN_LAYOUT & options.columns.keys()
    tool = None if is_plain else _tool(table)
    content = read_export(tool, table, options) if tool else read_plain(table, options)
    content.notes[:0] = dict.fromkeys(table.notes)
    return content


def read_matrix(source: Source, options: ReadOptions) -> FileContent:
    """Read a MATLAB file, or an array with a row per item and a column per label or annotator."""
    if is_matlab(source):
        return read_matlab(source, options)
    matrix = source.value if isinstance(source, InMemory) else only_matrix(source)
    matrix = matrix.T if options.transpose else matrix
    if options.layout in (None, "indicator") and is_candidate_matrix(matrix):
        return read_candidate_matrix(source.name, "candidate matrix", matrix)
    table = read_frame(InMemory.named(source.name, matrix))
    roles, layout = dict(options.columns), options.layout
    if matrix.ndim == 2 and matrix.dtype.kind in "iuf" and not roles:
        layout = layout or _matrix_layout(source.name, matrix)
    if role := {"indicator": "labels", "wide": "annotators"}.get(layout or ""):
        roles = roles or {"item": [], role: list(table.columns)}
    return read_rows(
        table, options.changed({"layout": layout, "columns": roles, "transpose": False})
    )


def _matrix_layout(name: str, matrix: np.ndarray) -> str:
    values = matrix.toarray() if sparse.issparse(matrix) else matrix  # type: ignore[attr-defined]
    if (values % 1 > 0).any():
        if shared_votes(values) is not None:
            return "indicator"
        raise NoLabelsError(f"{name} holds fractions, not votes. Pass features with --items.")
    if len(values) >= 8 and values.min() == 0 and sum_steadiness(values) < 0.4:
        return "indicator"
    raise UndecidedError(
        f"{name} could hold vote counts per label, or each annotator's labels.",
        [
            Alternative("A column per label", {"layout": "indicator"}),
            Alternative("A column per annotator", {"layout": "wide"}),
        ],
    )
