"""The two ways in which a job fails: bad input, or a solve that misses its tolerance."""

from collections.abc import Iterable
from dataclasses import dataclass
from difflib import get_close_matches
from itertools import islice
from typing import Any

MAX_PROBLEMS_SHOWN = 50
_MOST_COMPARED = 2000  # the search for a near name is slow, and runs once for each fault


def printable(text: object) -> str:
    """A user's text on one line, with control characters made visible."""
    if (text := str(text)).isprintable():
        return text
    return "".join(c if c.isprintable() else repr(c)[1:-1] for c in text)


@dataclass(frozen=True)
class Source:
    """Where a value was written. Input given in code has a path only."""

    file: str | None = None
    line: int | None = None
    path: str = ""

    def __str__(self) -> str:
        place = f"{self.file}:{self.line}" if self.file and self.line else self.file
        return " ".join(part for part in (place, self.path) if part)


@dataclass(frozen=True)
class Problem:
    """One fault in the input: where it is, what was found and what to do."""

    at: Source
    found: str
    remedy: str

    def __str__(self) -> str:
        place = f"{self.at}: " if str(self.at) else ""
        return f"{place}{self.found.rstrip('.')}.\n  {self.remedy}"


class InputError(ValueError):
    """The input cannot be used. Holds every problem that was found."""

    def __init__(self, *problems: Problem) -> None:
        super().__init__(*problems)
        self.problems = problems

    def __str__(self) -> str:
        shown = [str(problem) for problem in self.problems[:MAX_PROBLEMS_SHOWN]]
        if hidden := len(self.problems) - len(shown):
            shown.append(f"... and {hidden} more.")
        return "\n".join(shown)


def refuse(problems: Iterable[Problem]) -> None:
    """Raise the problems, if there are any."""
    if found := tuple(dict.fromkeys(problems)):
        raise InputError(*found)


class SolveError(RuntimeError):
    """A solver missed its tolerance. `partial` holds what it had reached or logged."""

    def __init__(self, message: str, partial: Any = None) -> None:
        super().__init__(message)
        self.partial = partial


def nearest(name: str, known: Iterable[str], likeness: float = 0.6) -> str | None:
    """The one of `known` that `name` is most likely a slip for."""
    choices = {choice.casefold(): choice for choice in islice(known, _MOST_COMPARED)}
    matches = get_close_matches(name[:200].casefold(), choices, 1, likeness)
    return choices[matches[0]] if matches else None


def suggest(name: str, known: Iterable[str]) -> str:
    """The remedy for a name that is not among `known`: the nearest one, or the choices."""
    choices = list(islice(known, _MOST_COMPARED))
    if match := nearest(name, choices):
        return f"Did you mean {match!r}?"
    if not choices:
        return "None is defined: define it first."
    return f"Use one of: {', '.join(map(repr, choices[:12]))}{', ...' * (len(choices) > 12)}."
