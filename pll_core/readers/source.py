"""A file's bytes, and its text in whatever encoding it was saved."""

import codecs
import gzip
import io
import re
import zlib
from dataclasses import dataclass
from pathlib import Path

from charset_normalizer import from_bytes

from pll_core.errors import InputError

MAX_BYTES = 2 * 2**30
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF8, "utf-8-sig"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)


@dataclass(frozen=True)
class Source:
    """`name` is for messages. `folder` is where the file's relative picture paths start."""

    name: str
    content: bytes
    folder: Path | None = None

    @classmethod
    def open(cls, path: Path, name: str | None = None) -> "Source":
        name = name or path.name
        if path.is_dir():
            raise InputError(f"{path} is a folder. Name a file in it, or pass it with --items.")
        try:
            with path.open("rb") as stream:
                too_large = path.stat().st_size > MAX_BYTES
                content = b"" if too_large else stream.read()
        except FileNotFoundError:
            raise InputError(f"{path}: there is no such file. Check the path.") from None
        except OSError as error:
            raise InputError(f"{path}: {error.strerror}. Check that you may read it.") from None
        if too_large:
            raise _too_large(name)
        return cls.of(name, content, path.parent)

    @classmethod
    def of(cls, name: str, content: bytes, folder: Path | None = None) -> "Source":
        if content.startswith(b"\x1f\x8b"):
            try:
                content = gzip.GzipFile(fileobj=io.BytesIO(content)).read(MAX_BYTES + 1)
            except (OSError, EOFError, zlib.error):
                raise InputError(f"{name}: the gzip file is damaged. Copy it again.") from None
        if len(content) > MAX_BYTES:
            raise _too_large(name)
        if not content.strip():
            raise InputError(f"{name} is empty. Export or save it again.")
        return cls(name, content, folder)

    @property
    def suffix(self) -> str:
        return Path(self.name.lower().removesuffix(".gz")).suffix

    def text(self) -> tuple[str, str | None]:
        """The text with plain line ends, and the encoding if it had to be guessed."""
        declared = _evident_encoding(self.content)
        guessed = None
        try:
            text = self.content.decode(declared or "utf-8")
        except UnicodeDecodeError as error:
            lenient = self.content.decode("utf-8", errors="ignore")
            lost = len(self.content) - len(lenient.encode())
            if declared or len(lenient.encode()) - len(lenient) > 2 * lost:
                line = self.content.count(b"\n", 0, error.start) + 1
                raise InputError(
                    f"{self.name}, line {line}: the text is damaged or mixes encodings. "
                    "Correct that line and save the file as UTF-8."
                ) from None
            guessed = _legacy_encoding(self.content)
            text = self.content.decode(guessed, errors="replace")
        text = text.rstrip("\0\x1a")
        if "\0" in text:
            line = text.count("\n", 0, text.index("\0")) + 1
            raise InputError(
                f"{self.name}, line {line}: a null byte shows that this is not a table. "
                "Save it as CSV, xlsx, Parquet, JSON or a MATLAB file."
            )
        if "\r" in text:
            text = re.sub(r"\r+\n|\r", "\n", text)
        return text.replace("\ufeff", ""), guessed


def _too_large(name: str) -> InputError:
    return InputError(f"{name} holds more than {MAX_BYTES >> 30} GB. Split it into several files.")


def _evident_encoding(content: bytes) -> str | None:
    for mark, encoding in _MARKS:
        if content.startswith(mark):
            return encoding
    even, odd = content[:400:2].count(0), content[1:400:2].count(0)
    if max(even, odd) > len(content[:400]) / 5 > 4 * min(even, odd):
        return "utf-16-be" if even > odd else "utf-16-le"
    return None


def _legacy_encoding(content: bytes) -> str:
    """Lone accents among ASCII letters mean a Western code page; detectors misjudge short ones."""
    runs = re.findall(rb"[\x80-\xff]+", content)
    high = b"".join(runs)
    if len(high) < 1.5 * len(runs):
        in_words = b"".join(re.findall(rb"[\x80-\xff](?=[a-z]{2})", content))
        mac_letters = sum(
            byte < 0xA0 and byte not in b"\x91\x92\x93\x96\x97\x9a\x9c" for byte in in_words
        )
        return "mac_roman" if mac_letters > len(in_words) / 2 else "cp1252"
    usual = [
        "cp1252",
        "cp1250",
        "cp1251",
        "cp1253",
        "cp1255",
        "cp1256",
        "cp932",
        "gb18030",
        "cp949",
        "big5",
    ]
    best = from_bytes(content, cp_isolation=usual).best()
    return best.encoding if best else "cp1252"
