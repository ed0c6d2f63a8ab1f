"""Tables of commands against time."""

import re
from pathlib import Path
from typing import NamedTuple

from awe.core.errors import InputError, Problem, Source
from awe.core.units import parse_quantity, refuse_thousands
from awe.io.csv_table import Table, bare_name, read_table

_TIME_NAMES = ("time", "t", "times")
_HEADER_UNIT = re.compile(r"[\[(]\s*(?!sec)([^\])]+)")


class Series(NamedTuple):
    times: list[float]
    values: list[float]
    source: Source


def read_commands(path: Path) -> dict[str, Series]:
    """Each column beside `time`, by its header. An empty cell is no sample."""
    wanted = "a row with 'time' and the names of the inputs"
    table = read_table(
        path, None, lambda row: any(bare_name(h) in _TIME_NAMES for h in row), wanted
    )
    time_column, header = table.find(*_TIME_NAMES), table.at(table.header_line)
    assert time_column is not None
    if not table.rows:
        raise InputError(Problem(header, "the table has no rows", "Add a row under the header."))
    seconds = _seconds_per_unit(table.headers[time_column], header)
    times = {line: _number(table, line, time_column) * seconds for line in table.rows}
    for (_, before), (line, time) in zip(times.items(), list(times.items())[1:], strict=False):
        if time <= before:
            found = f"the time {time:g} does not come after {before:g}"
            raise InputError(Problem(table.at(line), found, "List the rows in order of time."))
    commands = {}
    for column, name in enumerate(table.headers):
        lines = [line for line in table.rows if table.cell(line, column)]
        if name in commands:
            raise InputError(Problem(header, f"the column {name!r} is given twice", "Remove one."))
        if column != time_column and name and lines:
            values = [_number(table, line, column) for line in lines]
            commands[name] = Series([times[line] for line in lines], values, header)
    return commands


def _seconds_per_unit(header: str, at: Source) -> float:
    unit = _HEADER_UNIT.search(header.lower())
    try:
        return parse_quantity(f"1 {unit[1]}", "s") if unit else 1.0
    except ValueError:
        found = f"the column {header!r} is not in a unit of time"
        raise InputError(Problem(at, found, "Write [s], [ms], [min] or [h].")) from None


def _number(table: Table, line: int, column: int) -> float:
    """Times and torques reach a thousand, so only semicolons show that 1,500 is one and a half."""
    if table.delimiter != ";":
        try:
            refuse_thousands(table.cell(line, column))
        except ValueError as error:
            raise InputError(Problem(table.at(line), str(error), "Write one of those.")) from None
    return table.number(line, column)
