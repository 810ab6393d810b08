"""Converting a text file to UTF-8 with LF line ends."""

import re

import chardet

from pll_core.readers.tables.source import Source
from pll_core.runtime.errors import InputError

# Unicode and the Windows code pages. If rarer encodings are allowed, Mac Roman included, they often
# win on a Windows file with few accents, and ASCII such as ~{...~} is taken for an escape sequence.
_ENCODINGS = (
    "ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-le",
    "utf-32-be", "cp1250", "cp1251", "cp1252", "cp1253", "cp1254", "cp1255", "cp1256", "cp874",
    "cp932", "cp949", "gb18030", "big5",
)  # fmt: skip
_ENOUGH_ASCII = 4096


def as_utf8(source: Source) -> tuple[bytes, str | None]:
    """The file as UTF-8 with LF line ends, and its encoding's name if that was not UTF-8."""
    data = source.read()
    telling = _ENOUGH_ASCII if data.isascii() else len(data)  # one accent may stand at the very end
    encoding = chardet.detect(
        data, max_bytes=telling, include_encodings=_ENCODINGS, no_match_encoding=None
    )["encoding"]
    if encoding is None:
        raise InputError(
            f"{source.name} is not a table or text in a known encoding. "
            "Save it as UTF-8 text, xlsx, Parquet or a MATLAB file."
        )
    try:
        text = "" if encoding == "ascii" else data.decode(encoding)
        content = data if encoding in ("ascii", "utf-8") else text.encode()
        if "\ufeff" in text:  # files that were joined repeat a byte order mark
            content = content.replace("\ufeff".encode(), b"")
    except UnicodeError:
        raise InputError(
            f"{source.name} starts as {encoding} text, but is damaged or mixes encodings. "
            "Save it again as UTF-8."
        ) from None
    is_utf8 = encoding.lower().startswith("utf-8") or content == data
    content = content.rstrip(b"\0\x1a")  # padding, and the end-of-file mark of DOS
    if (null := content.find(b"\0")) >= 0:
        line = content.count(b"\n", 0, null) + 1
        raise InputError(
            f"{source.name}, line {line}: a null byte shows that this is not a table. "
            "Save it as CSV, xlsx, Parquet, JSON or a MATLAB file."
        )
    if b"\r" in content:  # any before an LF belong to it, since csv may write CR CR LF on Windows
        content = re.sub(rb"\r(?!\r?\n)", b"\n", content).replace(b"\r", b"")
    return content, None if is_utf8 else encoding
