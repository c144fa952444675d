"""Names in the cells of a table, such that a spreadsheet shows them as text and they read back unchanged."""

from collections.abc import Iterable, Iterator, Sequence

from grewrite.base.text import quoted, unquoted

SEPARATORS = ",;\t| "
_FORMULA_STARTS = tuple("=+-@'")


def name_in(cell: str) -> str:
    """The inverse of `cell_for`. Anything else stays as typed, but for the spaces around it."""
    cell = cell.strip()
    if not cell.startswith("'"):
        return cell
    if cell[1:2] == cell[-1] == '"' and len(cell) > 2:
        return unquoted(cell[1:])
    return cell[1:] if cell[1:].startswith(_FORMULA_STARTS) else cell


def cell_for(label: object) -> str:
    name = str(label)
    if name != name.strip() or not name.isprintable():
        name = "'" + quoted(name)
    elif name.startswith(_FORMULA_STARTS):
        name = "'" + name
    return '"' + name.replace('"', '""') + '"' if any(mark in name for mark in SEPARATORS + '"#') else name


def table_lines(header: Sequence[object], rows: Iterable[Iterable[str]], separator: str = ",") -> Iterator[str]:
    yield separator.join(map(cell_for, header)) + "\n"
    for row in rows:
        yield separator.join(row) + "\n"
