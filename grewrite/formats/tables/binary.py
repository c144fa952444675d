"""Workbooks, SPSS, Stata and Parquet files, each through a library of the extra `data`."""

import io
import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from grewrite.base import limits
from grewrite.base.errors import GrewriteError, Source, code, missing_extra
from grewrite.base.files import opened, source_of

# By extension: what such a file is called, and the package that reads it.
TYPES = {
    ".xlsx": ("a workbook", "openpyxl"),
    ".sav": ("an SPSS file", "pyreadstat"),
    ".dta": ("a Stata file", "pyreadstat"),
    ".parquet": ("a Parquet file", "pyarrow"),
}
_BYTES_PER_CELL = 16  # a float in Arrow's table, and again in the frame


def type_of(path: str) -> str | None:
    extension = os.path.splitext(path)[1].lower()
    return extension if extension in TYPES else None


@contextmanager
def _reading(path: str) -> Iterator[Any]:
    title, package = TYPES[str(type_of(path))]
    with opened(path) as stream:
        try:
            yield stream
        except ImportError as error:
            raise missing_extra(f"reading {title}", "data", error.name or package) from None
        except (GrewriteError, MemoryError):
            raise
        except Exception as error:  # each library has its own, and a damaged file can raise any
            raise GrewriteError(f"cannot read {code(path)} as {title}: {error}") from None


def sheets(path: str) -> dict[str, Source]:
    """Each visible sheet of a workbook that has cells, as CSV with a line for each row."""
    with _reading(path) as stream:
        import csv
        from zipfile import ZipFile

        from openpyxl import load_workbook

        limits.FILE_SIZE.check(sum(part.file_size for part in ZipFile(stream).infolist()), f"{code(path)} unpacks to")
        found = {}
        for sheet in load_workbook(stream, read_only=True, data_only=True).worksheets:
            sheet.reset_dimensions()  # some programs state them wrongly
            text = io.StringIO()
            csv.writer(text, lineterminator="\n").writerows(sheet.iter_rows(values_only=True))
            if sheet.sheet_state == "visible" and text.getvalue().strip(',"\n'):
                found[sheet.title] = source_of(path, text.getvalue())
    if not found:
        raise GrewriteError(f"{code(path)} is empty")
    return found


def frame(path: str) -> tuple[Any, dict[str, dict[float, str]]]:
    """A pandas frame with NaN for the file's own codes for missing values; and the labels of each column's values."""
    with _reading(path) as stream:
        if type_of(path) == ".parquet":
            from pyarrow import parquet

            shape = parquet.read_metadata(stream)
            limits.MEMORY.check(_BYTES_PER_CELL * shape.num_rows * shape.num_columns, f"{code(path)} would take")
            return parquet.read_table(stream).to_pandas(), {}
        import pyreadstat

        table, about = (pyreadstat.read_sav if type_of(path) == ".sav" else pyreadstat.read_dta)(path)
        return table, about.variable_value_labels


def as_csv(path: str) -> Source:
    """A model's table."""
    if type_of(path) != ".xlsx":
        table, labels = frame(path)
        table = table.replace(labels).convert_dtypes()
        has_row_names = table.index.dtype.kind not in "iu"
        return source_of(path, table.to_csv(index=has_row_names))
    found = sheets(path)
    if len(found) > 1:
        raise several_sheets(path, list(found))
    return next(iter(found.values()))


def several_sheets(path: str, names: list[str]) -> GrewriteError:
    message = f"{code(path)} has several sheets that could be meant: {', '.join(map(code, names))}"
    return GrewriteError(message, help="hide the others, or save the one as a file of its own")
