"""The options that choose a trim, which `trim`, `modes` and `loads` share."""

from typing import TYPE_CHECKING, Annotated, Any

import typer

from awe.cli import common

if TYPE_CHECKING:
    from awe.structure.system import SystemStructure


def _number(metavar: str, text: str) -> Any:
    return typer.Option(metavar=metavar, help=text)


Elevation = Annotated[float | None, _number("DEG", "Fly across the wind at this elevation.")]
Azimuth = Annotated[float | None, _number("DEG", "And this azimuth. Unset: downwind.")]
Course = Annotated[float | None, _number("DEG", "And this course: 0 is up. Unset: 90, level.")]
TurnRate = Annotated[float | None, _number("DEG/S", "While turning at this rate.")]
Steering = Annotated[float | None, _number("VALUE", "Or while turning as this steering makes it.")]
ReelSpeed = Annotated[float | None, _number("M/S", "Reel out at this speed, or in if negative.")]
Tunnel = Annotated[bool, typer.Option("--tunnel", help="Fix the kite at its bridle point.")]
Hold = Annotated[list[str] | None, _number("RESULT=VALUE", "Hold a result, such as alpha=8.")]
Free = Annotated[list[str] | None, _number("PATH", "The input that is found for each --hold.")]

_CASE = ("elevation", "azimuth", "course", "turn_rate", "steering", "reel_speed", "tunnel", "free")


def system_and_case(given: dict[str, Any]) -> tuple["SystemStructure", dict[str, Any]]:
    """From a command's arguments by name: its system, and the keywords for `awe.trim`."""
    system = common.load_system(given["file"], given["assignments"])
    for notice in system.notices:
        common.note(f"Notice: {notice}")
    case = {key: given[key] for key in _CASE if given.get(key) is not None}
    if given.get("hold"):
        case["hold"] = common.parse_assignments(given["hold"], "--hold")
    return system, case
