"""CSV and its kin, as R, pandas and spreadsheets write them: what models and data sets share."""

import csv
import io
import re
from collections.abc import Iterator
from itertools import islice
from typing import Any

from grewrite.base.cells import SEPARATORS
from grewrite.base.errors import GrewriteError, Source, Span, code

TOTAL = r"(?:(?:grand|sub)\W?)?totals?|sum|summe|gesamt|totale"
TITLE_ROWS = 20  # how far down a header may be
_SAMPLE_ROWS = 60  # the layout of a file is judged by so many
_SAMPLE_CHARACTERS = 1 << 18  # or by fewer, if they are long
_LEAST_SPACED_ROWS = 3  # fewer rows of one width between spaces may be a title
_MOST_DIGITS = 11  # of a row's number
_END = "\0"  # a last line that no file has, which an open quote would swallow
_COMMENT = r"(?m)^#.*"
_FENCE = r"(?m)^```[^,;\t|\n]*$"
_EXCELS_HINT = r"(?ai)sep=(.)(?:\n|\Z)"


class Sheet:
    """The rows of a file that are not empty, and not the fences of Markdown. They are numbered from 0."""

    def __init__(self, source: Source, separator: str | None = None, has_comments: bool = False) -> None:
        has_comments = has_comments and "#" in source.text
        text = re.sub(_COMMENT, "", source.text) if has_comments else source.text
        if "```" in text:
            text = re.sub(_FENCE, "", text)
        self.source = source._replace(text=text)
        hint = re.match(_EXCELS_HINT, text)
        self._text = text[hint.end() :] if hint else text
        self._lines_above = 1 if hint else 0
        self.separator = hint[1] if hint else separator or max(SEPARATORS, key=self._fitness)
        if has_comments:
            self._require_plain_comments(source)

    def _require_plain_comments(self, original: Source) -> None:
        """Below the header, a comment that has the shape of a row could be one."""
        first = re.search(r"(?m)^[^#\n].*", original.text)
        width = max(map(len, self.some_rows(0, TITLE_ROWS)), default=0)
        for comment in re.compile(_COMMENT).finditer(original.text, first.end() if first else 0):
            cells = comment[0].split(self.separator)
            is_prose = self.separator == " " or any(cell.startswith(" ") for cell in cells[1:])
            if 1 < len(cells) <= width and not is_prose:
                raise GrewriteError(
                    f"this line is either a comment, or a row for the node {code(cells[0])}",
                    original.span(*comment.span()),
                    "for a node, put its name in double quotes; otherwise take the line out",
                )

    def _fitness(self, separator: str) -> tuple[int, int]:
        """A score for how many of the first rows have the most common width, and that width."""
        sample = self._text[: self._text.find("\n", _SAMPLE_CHARACTERS) + 1 or None]
        try:
            widths = [len(row) for row in islice(_reader(sample, separator), _SAMPLE_ROWS) if len(row) > 1]
        except csv.Error:
            return 0, 0
        # A header may lack the cell above R's row names.
        count, width = max(((widths.count(w) + (widths[0] == w - 1), w) for w in widths), default=(0, 0))
        if separator != " ":
            return 2 * count, width
        # Any prose has spaces, so such a row counts a quarter of another.
        return (count // 2 if count >= _LEAST_SPACED_ROWS else min(count, 1)), 0

    def rows(self) -> Iterator[list[str]]:
        self._latest_reader = reader = _reader(f"{self._text}\n{_END}", self.separator)
        try:
            line = 0
            for row in reader:
                if reader.line_num > line + 1:
                    self._require_closed_quotes(row, line + 1)
                line = reader.line_num
                if any(row) and row[0] != _END:
                    yield row
        except csv.Error as error:
            raise GrewriteError(f"cannot read this row: {error}", self._place(), "is a quote left open?") from None

    def some_rows(self, first_row: int, most: int) -> list[list[str]]:
        return list(islice(self.rows(), first_row, first_row + most))

    def _require_closed_quotes(self, row: list[str], line: int) -> None:
        """A cell may have several lines, but not ones that look like rows."""
        later_lines = [part for cell in row for part in cell.split("\n")[1:]]
        separators_in_a_row = 0 if self.separator == " " else max(len(row) - 1, 1)
        if _END in later_lines or any(part.count(self.separator) >= separators_in_a_row for part in later_lines):
            place = self.source.line_span(line + self._lines_above)
            raise GrewriteError("a quote in this row is not closed", place, 'close it; within quotes, write one as ""')

    def has_row_names(self, first_row: int, header_width: int) -> bool | None:
        """R's write.table puts a name before each row, and nothing above those in the header.

        A separator at the end of each row also makes it longer than the header. None if it could be either.
        """
        sample = self.some_rows(first_row, _SAMPLE_ROWS)
        firsts = [row[0] for row in sample]
        if {len(row) for row in sample} != {header_width + 1} or len(set(firsts)) < len(firsts):
            return False
        uses_last_cell = any(row[-1] for row in sample)
        begins_with_measurements = any(not cell.strip().isdecimal() and self.is_number(cell) for cell in firsts)
        if begins_with_measurements:
            return None if uses_last_cell else False
        is_numbered = self.is_numbered(first_row)
        is_numbered_by_r = is_numbered and f'\n"{firsts[0]}"' in self._text  # which quotes them
        if uses_last_cell or is_numbered_by_r:
            return True
        return None if is_numbered or not self.is_number(firsts[0]) else False

    def is_numbered(self, first_row: int) -> bool:
        """Whether the rows begin with whole numbers that go up."""
        firsts = [row[0].strip() for row in self.some_rows(first_row, _SAMPLE_ROWS)]
        numbers = [int(first) for first in firsts if first.isdecimal() and len(first) <= _MOST_DIGITS]
        return 0 < len(numbers) == len(firsts) and numbers == sorted(set(numbers))

    def cells(self, first_row: int, width: int) -> list[str]:
        """The rows from one on, end to end."""
        cells: list[str] = []
        for row in islice(self.rows(), first_row, None):
            cells += row if len(row) == width else self._fitted(row, width)
        return cells

    def _fitted(self, row: list[str], width: int) -> list[str]:
        if not is_blank(row[width:]):
            advice = f"a cell that holds `{self.separator}` needs double quotes"
            raise GrewriteError(f"this row has {len(row)} cells, not {width}", self._place(), advice)
        if self.separator == " " and len(row) < width and sum(map(bool, row)) > 1:
            advice = "between spaces, write NA for a gap; or separate the cells by commas"
            message = f"this row has {len(row)} of {width} cells, and does not say which"
            raise GrewriteError(message, self._place(), advice)
        return padded(row, width)

    def _place(self) -> Span:
        """The line of the row that was read last."""
        return self.source.line_span(self._latest_reader.line_num + self._lines_above)

    def place_of(self, row: int) -> Span:
        """Reads the file as far as that row, so it is for errors only."""
        self.some_rows(row, 1)
        return self._place()

    def number(self, cell: str) -> float | None:
        return number_in(cell, self.separator)

    def is_number(self, cell: str) -> bool:
        return self.number(cell) is not None

    def not_a_number(self, cell: str, row: int) -> GrewriteError:
        return GrewriteError(f"{code(cell.strip())} is not a number", self.place_of(row))


def _reader(text: str, separator: str) -> Any:
    return csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True, strict=False)


def is_blank(cells: list[str]) -> bool:
    return not "".join(cells).strip()


def padded(cells: list[str], width: int) -> list[str]:
    """Filled up with empty cells, or cut off."""
    return (cells + [""] * width)[:width]


def trimmed(cells: list[str]) -> list[str]:
    """Without the empty cells at the end."""
    end = len(cells)
    while end and not cells[end - 1]:
        end -= 1
    return cells[:end]


def is_total(cell: str) -> bool:
    return re.fullmatch(rf"(?i)\W*(?:{TOTAL})\W*", cell) is not None


def number_in(text: str, separator: str = ",") -> float | None:
    """Beside another separator, a comma is a decimal mark."""
    if separator != ",":
        text = text.replace(",", ".")
    try:
        return None if "_" in text else float(text.replace("\u2212", "-"))  # the minus of typeset tables
    except ValueError:
        return None
