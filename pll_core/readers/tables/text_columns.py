"""Arrow columns as clean text."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pll_core.readers.tables.categorical import Categorical
from pll_core.readers.tables.cells import cell_text, clean
from pll_core.runtime.array_types import Indices

_SPACES = "".join(filter(str.isspace, map(chr, range(128))))
_FEW_VALUES = 200  # which Python cleans in less time than the calls to Arrow take


def is_text(kind: Any) -> bool:
    return pa.types.is_string(kind) or pa.types.is_large_string(kind)


def is_number(kind: Any) -> bool:
    return pa.types.is_floating(kind) or pa.types.is_integer(kind)


def is_vector(kind: Any) -> bool:
    listed = isinstance(kind, pa.ListType | pa.LargeListType | pa.FixedSizeListType)
    return listed and is_number(kind.value_type)


def text_column(cells: Iterable[str]) -> Any:
    return pa.chunked_array([pa.array(cells, pa.large_string())])


def blank_column(size: int) -> Any:
    return pa.chunked_array([pa.nulls(size, pa.string())])


def taken(cells: Any, rows: Indices) -> Any:
    """Some rows of a column, at no cost if it is blank or they are all of them."""
    is_blank = cells.null_count == len(cells) >= len(rows)
    is_whole = len(rows) == len(cells) and (rows[1:] > rows[:-1]).all()
    return cells[: len(rows)] if is_blank or is_whole else cells.take(rows)


def as_text(cells: Any) -> Any:
    """Convert an Arrow column of any type to text, with "" for null and 1 for 1.0."""
    if is_text(cells.type) or pa.types.is_integer(cells.type):
        text = cells if is_text(cells.type) else cells.cast(pa.large_string())
        return text.fill_null("") if text.null_count else text
    if pa.types.is_dictionary(cells.type):
        return as_text(cells.cast(cells.type.value_type))
    try:
        encoded = pc.dictionary_encode(cells, null_encoding="encode").combine_chunks()
    except pa.ArrowNotImplementedError:  # nested values cannot be hashed
        return text_column(cell_text(v) for chunk in cells.chunks for v in chunk.to_pylist())
    return text_column(map(cell_text, encoded.dictionary.to_pylist())).take(encoded.indices)


def stored_bytes(chunk: Any) -> memoryview:
    """The cells of an Arrow array of text end to end, without a copy."""
    _, offsets, data = chunk.buffers()
    starts = np.frombuffer(
        offsets,
        np.int32 if pa.types.is_string(chunk.type) else np.int64,
        chunk.offset + len(chunk) + 1,
    )
    return memoryview(data or b"")[starts[chunk.offset] : starts[-1]]


def may_contain(text: Any, part: str) -> bool:
    """False if no cell contains `part`. One search of the bytes is quicker than one a cell."""
    return any(part.encode() in bytes(stored_bytes(chunk)) for chunk in text.chunks if len(chunk))


def cleaned(text: Any) -> Any:
    """`clean` for a whole column. Python sees only the cells that need more than trimming."""
    text = pc.ascii_trim(text, _SPACES)
    special = pc.or_(pc.invert(pc.string_is_ascii(text)), pc.starts_with(text, "'"))
    if not pc.any(special).as_py():
        return text
    text, special = text.cast(pa.large_string()).combine_chunks(), special.combine_chunks()
    encoded = pc.dictionary_encode(text.filter(special))
    replacements = pa.array(map(clean, encoded.dictionary.to_pylist()), pa.large_string())
    return pa.chunked_array(
        [pc.replace_with_mask(text, special, replacements.take(encoded.indices))]
    )


def to_categorical(cells: Any) -> Categorical[str]:
    """The cells as clean text, each distinct value cleaned once."""
    if not len(cells):
        return Categorical.constant("", 0)
    text = cells if pa.types.is_integer(cells.type) else as_text(cells)
    encoded = pc.dictionary_encode(text, null_encoding="encode").combine_chunks()
    written, codes = as_text(pa.chunked_array([encoded.dictionary])), encoded.indices.to_numpy()
    if len(written) < _FEW_VALUES:
        return Categorical(written.to_pylist(), codes).map(clean)
    if (values := cleaned(written)).equals(written):
        return Categorical(values.to_pylist(), codes)
    merged = pc.dictionary_encode(values).combine_chunks()
    return Categorical(merged.dictionary.to_pylist(), merged.indices.to_numpy().take(codes))
