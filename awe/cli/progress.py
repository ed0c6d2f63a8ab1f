"""Progress of long work, on standard error."""

import sys
from collections.abc import Callable
from time import monotonic


def progress_printer() -> Callable[[str], None]:
    """Prints the text that it is given now and then, once the work has taken two seconds."""
    is_terminal, due = sys.stderr.isatty(), monotonic() + 2

    def show(text: str) -> None:
        nonlocal due
        if monotonic() > due:
            due = monotonic() + (0.2 if is_terminal else 10.0)
            print(text, end="\r" if is_terminal else "\n", file=sys.stderr, flush=True)

    return show
