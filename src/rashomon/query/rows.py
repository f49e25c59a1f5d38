"""The rows that a query returns, and their text as TSV, CSV or JSON."""

import csv
import io
import json
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass

from rashomon.write.table import FORMULA


class Iri(str):
    """A cell that names a node. TSV puts it in angle brackets."""


Cell = str | float | bool | None


@dataclass(frozen=True)
class Table:
    """Rows under named columns. `missing` is what TSV shows for an empty cell."""

    columns: tuple[str, ...]
    rows: list[tuple[Cell, ...]]
    missing: str = ""


def stack(tables: Mapping[str, Table]) -> Table:
    """Return the rows of all tables, each after the name of its hypothesis."""
    first = next(iter(tables.values()))
    column = "hypothesis"
    while column in first.columns:
        column += "_"
    rows: list[tuple[Cell, ...]] = [(name, *row) for name, table in tables.items() for row in table.rows]
    return Table((column, *first.columns), rows, first.missing)


def to_tsv(table: Table) -> str:
    """Return TSV as NIST's tools wrote it: "?" before a column's name, IRIs in brackets, and text bare."""
    lines = [[f"?{column}" for column in table.columns]]
    lines += [[table.missing if cell is None else _tsv_cell(cell) for cell in row] for row in table.rows]
    return "".join("\t".join(line) + "\n" for line in lines)


def to_csv(table: Table) -> str:
    text = io.StringIO()
    writer = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC, lineterminator="\n")
    writer.writerows([table.columns, *(map(_inert, row) for row in table.rows)])
    return text.getvalue()


def to_json(table: Table) -> str:
    objects = (json.dumps(dict(zip(table.columns, row, strict=True)), ensure_ascii=False) for row in table.rows)
    return "[" + ",\n ".join(objects) + "]\n"


FORMATS: dict[str, Callable[[Table], str]] = {"tsv": to_tsv, "csv": to_csv, "json": to_json}


def _inert(cell: Cell) -> Cell:
    if isinstance(cell, str) and not re.fullmatch(r"---?\d\d", cell):  # XSD's months and days are harmless
        return re.sub(FORMULA, r"'\1", cell)
    return cell


def _tsv_cell(cell: Cell) -> str:
    if isinstance(cell, Iri):
        return f"<{cell}>"
    if isinstance(cell, str) and not re.search(r'^["<]|[\t\r\n]', cell):
        return str(_inert(cell))
    return json.dumps(_inert(cell), ensure_ascii=False)
