"""Tables of commands against time."""

from pathlib import Path
from typing import NamedTuple

from awe.core.errors import InputError, Problem, Source
from awe.io.csv_table import bare_name, read_table

_TIME_NAMES = ("time", "t", "times")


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
    times = {line: table.number(line, time_column) for line in table.rows}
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
            values = [table.number(line, column) for line in lines]
            commands[name] = Series([times[line] for line in lines], values, header)
    return commands
