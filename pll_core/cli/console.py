"""Output to the terminal: data on standard output, everything else on standard error."""

import re
import sys
import time

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
_CLEAR_LINE = "\r\x1b[K"


def printable(text: str) -> str:
    """Users' text must not reach the terminal as control codes."""
    return _CONTROL.sub("\ufffd", text)


def say(text: str) -> None:
    print(_CLEAR_LINE * sys.stderr.isatty() + printable(text), file=sys.stderr)


def emit(content: bytes) -> None:
    """Write UTF-8 whatever the terminal's encoding."""
    sys.stdout.flush()
    sys.stdout.buffer.write(content)
    sys.stdout.buffer.flush()


class ProgressLine:
    """One line that rewrites itself on a terminal, and a line every few seconds in a log."""

    def __init__(self) -> None:
        self._shown = time.monotonic()

    def __call__(self, done: float, step: str) -> None:
        live = sys.stderr.isatty()
        if time.monotonic() - self._shown < (0.1 if live else 5):
            return
        self._shown = time.monotonic()
        line = printable(f"{step} ({done:.0%})" if done else step)
        print(
            _CLEAR_LINE + line[:79] if live else line,
            end="" if live else "\n",
            file=sys.stderr,
            flush=True,
        )
