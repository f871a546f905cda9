"""Results by column."""

from __future__ import annotations

from array import array
from collections import namedtuple
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from typing import Any, overload


class Table:
    """Named columns of equal length.

    `table["self"]` is a column, which NumPy takes without a copy if it holds numbers. `table[0]` is a row, as a named
    tuple, and iterating gives the rows. `pandas.DataFrame(table.columns)` and `table.to_pandas()` make a data frame.
    """

    def __init__(self, columns: Mapping[str, Sequence[Any]]) -> None:
        self.columns = dict(columns)

    def __len__(self) -> int:
        return len(next(iter(self.columns.values()), ()))

    def __iter__(self) -> Iterator[Any]:
        return map(self._row_type()._make, zip(*self.columns.values(), strict=True))

    @overload
    def __getitem__(self, key: str) -> Sequence[Any]: ...
    @overload
    def __getitem__(self, key: slice) -> Table: ...
    @overload
    def __getitem__(self, key: int) -> Any: ...
    def __getitem__(self, key: str | slice | int) -> Any:
        if isinstance(key, str):
            return self.columns[key]
        if isinstance(key, slice):
            return Table({name: values[key] for name, values in self.columns.items()})
        return self._row_type()._make(values[key] for values in self.columns.values())

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Table) and self.columns == other.columns

    def __repr__(self) -> str:
        shown, widest = 30, 60
        lines = [list(self.columns), *([repr(cell)[:widest] for cell in row] for row in self[:shown])]
        widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
        text = "\n".join("  ".join(map(str.ljust, line, widths)).rstrip() for line in lines)
        return text + (f"\n... {len(self):,} rows" if len(self) > shown else "")

    def to_numpy(self) -> dict[str, Any]:
        """Each column as a NumPy array. Those of numbers share their memory with the table."""
        import numpy

        def convert(values: Sequence[Any]) -> Any:
            if isinstance(values, array):
                return numpy.frombuffer(values, values.typecode)
            return numpy.fromiter(values, bool if values and isinstance(values[0], bool) else object, len(values))

        return {name: convert(values) for name, values in self.columns.items()}

    def to_pandas(self) -> Any:
        """The table as a pandas DataFrame."""
        import pandas

        return pandas.DataFrame(self.to_numpy())

    def _row_type(self) -> Any:
        return _row_type(tuple(self.columns))


@cache
def _row_type(names: tuple[str, ...]) -> Any:
    return namedtuple("Row", names, rename=True)


def with_tables(fields: Mapping[str, Any]) -> dict[str, Any]:
    """A report's fields, with each dict of columns as a Table."""
    return {key: Table(value) if isinstance(value, dict) else value for key, value in fields.items()}
