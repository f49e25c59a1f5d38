"""The text behind a span, from a folder of the user's documents."""

from pathlib import Path
from typing import NamedTuple

from rashomon.errors import InputError
from rashomon.result import Span
from rashomon.write.wording import count, shorten

SUFFIXES = (".txt", ".rsd.txt", "")
CONTEXT = 110  # characters on each side of a span
LONGEST = 700  # characters of a span or a quote


class Excerpt(NamedTuple):
    """A span's text between the words around it."""

    before: str
    text: str
    after: str


class Documents:
    """UTF-8 texts named by element or document id. Ids come from the input, so none may lead out of the folder."""

    def __init__(self, folder: str | Path | None) -> None:
        if folder is not None and not Path(folder).is_dir():
            raise InputError(f"{folder}: not a folder. --documents takes a folder of texts named like DOC1.txt.")
        self._folder = None if folder is None else Path(folder).resolve()
        self._texts: dict[str, str | None] = {}
        self._faults: dict[str, str] = {}  # by element

    def excerpt(self, span: Span) -> Excerpt | None:
        """Return the span in its context if its document is at hand, and otherwise the quote that it carries."""
        quoted = Excerpt("", shorten(span.quote, LONGEST), "") if span.quote else None
        if self._folder is None or span.kind != "text" or span.start is None or span.end is None:
            return quoted
        text = self._text(self._folder, span.element) or self._text(self._folder, span.document)
        start, end = int(span.start), int(span.end) + 1
        if text is None or not 0 <= start < end <= len(text):
            if not quoted:
                self._faults.setdefault(span.element, "no file by that name" if text is None else "a span lies outside")
            return quoted
        before, after = text[max(start - CONTEXT, 0) : start], text[end : end + CONTEXT]
        return Excerpt(
            "… " + before.partition(" ")[2] if start > CONTEXT else before,
            shorten(text[start:end], LONGEST),
            after.rpartition(" ")[0] + " …" if end + CONTEXT < len(text) else after,
        )

    def notes(self) -> list[str]:
        """Say which of the texts asked for so far could not be shown."""
        examples = "; ".join(f"{element}: {fault}" for element, fault in sorted(self._faults.items())[:3])
        missing = count(len(self._faults), "document")
        return [f"The folder of documents gave no text for spans in {missing} ({examples})."] if examples else []

    def _text(self, folder: Path, name: str) -> str | None:
        if name not in self._texts:
            self._texts[name] = None
            try:
                paths = ((folder / f"{name}{suffix}").resolve() for suffix in SUFFIXES)
                if path := next((path for path in paths if path.is_relative_to(folder) and path.is_file()), None):
                    self._texts[name] = path.read_bytes().decode("utf-8-sig")  # offsets count line ends as they are
            except (OSError, ValueError):
                self._faults[name] = "not readable as UTF-8 text"
        return self._texts[name]
