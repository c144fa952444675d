"""CSV and its kin, as R, pandas and spreadsheets write them: what models and data sets share."""

import csv
import io
import re
from collections.abc import Iterator
from itertools import islice
from typing import Any

from grewrite.base.cells import SEPARATORS
from grewrite.base.errors import GrewriteError, Source, Span, code

_END = "\0"  # a last line that no file has, which an open quote would swallow
_COMMENT = r"(?m)^#.*"
TOTAL = r"(?:(?:grand|sub)\W?)?totals?|sum|summe|gesamt|totale"
_SAMPLE_ROWS = 60
TITLE_ROWS = 20  # how far down a header may be


class Sheet:
    """The rows of a file that are not empty, and not the fences of Markdown."""

    def __init__(self, source: Source, separator: str | None = None, has_comments: bool = False) -> None:
        original = source
        if has_comments and "#" in source.text:
            source = source._replace(text=re.sub(_COMMENT, "", source.text))
        if "```" in source.text:
            source = source._replace(text=re.sub(r"(?m)^```[^,;\t|\n]*$", "", source.text))
        self.source, self._text, self._skipped = source, source.text, 0
        first = source.text[:8].partition("\n")[0]
        if first.lower().startswith("sep=") and len(first) == 5:  # Excel's hint
            self.separator, self._text, self._skipped = first[4], source.text[6:], 1
        else:
            self.separator = separator or max(SEPARATORS, key=self._fitness)
        if has_comments and "#" in original.text:
            self._require_plain_comments(original)

    def _require_plain_comments(self, original: Source) -> None:
        """Below the header, a comment that has the shape of a row could be one."""
        first = re.search(r"(?m)^[^#\n].*", original.text)
        width = max(map(len, islice(self.rows(), TITLE_ROWS)), default=0)
        for comment in re.compile(_COMMENT).finditer(original.text, first.end() if first else 0):
            cells = comment[0].split(self.separator)
            is_prose = self.separator == " " or any(cell.startswith(" ") for cell in cells[1:])
            if 1 < len(cells) <= width and not is_prose:
                raise GrewriteError(
                    f"this line is either a comment, or a row for the node {code(cells[0])}",
                    original.span(*comment.span()),
                    "for a node, put its name in double quotes; otherwise take the line out",
                )

    def _reader(self, text: str, separator: str) -> Any:
        return csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True, strict=False)

    def _fitness(self, separator: str) -> tuple[int, int]:
        """How many of the first rows have the most common width, and that width. Spaces are a last resort."""
        sample = self._text[: self._text.find("\n", 1 << 18) + 1 or None]
        try:
            widths = [len(row) for row in islice(self._reader(sample, separator), _SAMPLE_ROWS) if len(row) > 1]
        except csv.Error:
            return 0, 0
        # A header may lack the cell above R's row names.
        count, width = max(((widths.count(w) + (widths[0] == w - 1), w) for w in widths), default=(0, 0))
        return (2 * count, width) if separator != " " else (count > 0, 0) if count < 3 else (count // 2, 0)

    def rows(self) -> Iterator[list[str]]:
        self._current = reader = self._reader(f"{self._text}\n{_END}", self.separator)
        try:
            line = 0
            for row in reader:
                if reader.line_num > line + 1:
                    self._require_closed_quotes(row, line + 1)
                line = reader.line_num
                if any(row) and row[0] != _END:
                    yield row
        except csv.Error as error:
            raise GrewriteError(f"cannot read this row: {error}", self.place, "is a quote left open?") from None

    def _require_closed_quotes(self, row: list[str], line: int) -> None:
        """A cell may have several lines, but not ones that look like rows."""
        later = [part for cell in row for part in cell.split("\n")[1:]]
        has_rows = self.separator != " " and any(part.count(self.separator) >= max(len(row) - 1, 1) for part in later)
        if _END in later or has_rows or (self.separator == " " and later):
            place = self.source.line_span(line + self._skipped)
            raise GrewriteError("a quote in this row is not closed", place, 'close it; within quotes, write one as ""')

    def has_row_names(self, first_row: int, header_width: int) -> bool | None:
        """R's write.table puts a name before each row, and nothing above those in the header.

        None if that cannot be told from a separator at the end of each row.
        """
        sample = list(islice(self.rows(), first_row, first_row + _SAMPLE_ROWS))
        firsts = [row[0] for row in sample]
        if {len(row) for row in sample} != {header_width + 1} or len(set(firsts)) < len(firsts):
            return False
        counting = self.is_numbered(first_row)
        if not all(first.strip().isdecimal() or self.number(first) is None for first in firsts):
            return None if any(row[-1] for row in sample) else False  # measurements are no names
        if any(row[-1] for row in sample) or (counting and f'\n"{firsts[0]}"' in self._text):
            return True
        return None if counting or self.number(firsts[0]) is None else False

    def is_numbered(self, first_row: int) -> bool:
        """Whether the rows begin with whole numbers that go up."""
        firsts = [row[0].strip() for row in islice(self.rows(), first_row, first_row + _SAMPLE_ROWS)]
        numbers = [int(first) for first in firsts if first.isdecimal() and len(first) < 12]
        return 0 < len(numbers) == len(firsts) and numbers == sorted(set(numbers))

    def cells(self, first_row: int, width: int) -> list[str]:
        """The rows from one on, end to end. Short ones are filled up."""
        cells: list[str] = []
        for row in islice(self.rows(), first_row, None):
            if len(row) != width:
                if "".join(row[width:]).strip():
                    advice = f"a cell that holds `{self.separator}` needs double quotes"
                    raise GrewriteError(f"this row has {len(row)} cells, not {width}", self.place, advice)
                if self.separator == " " and len(list(filter(None, row))) > 1 and len(row) < width:
                    advice = "between spaces, write NA for a gap; or separate the cells by commas"
                    raise GrewriteError(
                        f"this row has {len(row)} of {width} cells, and does not say which", self.place, advice
                    )
                row = (row + [""] * width)[:width]
            cells += row
        return cells

    @property
    def place(self) -> Span:
        """The line of the row that was read last."""
        return self.source.line_span(self._current.line_num + self._skipped)

    def place_of(self, row: int) -> Span:
        for _ in islice(self.rows(), row + 1):
            pass
        return self.place

    def number(self, cell: str) -> float | None:
        """Beside another separator, a comma is a decimal mark."""
        return number_in(cell if self.separator == "," else cell.replace(",", "."))

    def required_number(self, cell: str, row: int) -> float:
        if (value := self.number(cell)) is None:
            raise GrewriteError(f"{code(cell.strip())} is not a number", self.place_of(row))
        return value


def is_total(cell: str) -> bool:
    return re.fullmatch(rf"(?i)\W*(?:{TOTAL})\W*", cell) is not None


def number_in(text: str) -> float | None:
    try:
        return None if "_" in text else float(text.replace("\u2212", "-"))  # the minus of typeset tables
    except ValueError:
        return None
