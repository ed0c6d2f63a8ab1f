"""Users' names in figures."""


def literal(text: object) -> str:
    """Keep Matplotlib from reading a name as mathematics."""
    return str(text).replace("$", r"\$")
