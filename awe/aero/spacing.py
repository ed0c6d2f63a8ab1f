"""Where the panel edges lie along the span."""

from typing import Literal

import numpy as np

from awe.core.arrays import Floats, Ints

Spacing = Literal["uniform", "cosine", "split", "given"]

DEFAULT_PANELS = 40


class MeshError(ValueError):
    """A surface cannot be panelled. Holds what was found, and the remedy."""


def edge_places(arc: Floats, panels: int | None, spacing: Spacing, on_chords: bool) -> Floats:
    """The edges, counted in sections: 2.5 is half way from section 2 to section 3.

    `arc` is each section's share of the way along the span. With `on_chords`, or `split`, every
    section is an edge, and the bays between them share the panels.
    """
    bays = len(arc) - 1
    if spacing == "given":
        return np.arange(bays + 1.0)
    if spacing != "split" and not on_chords:
        even = np.linspace(0, 1, (panels or DEFAULT_PANELS) + 1)
        return np.interp(_from_even(even, spacing), arc, np.arange(bays + 1.0))

    panels = panels or bays * max(1, round(DEFAULT_PANELS / bays))
    if panels < bays:
        found = f"{panels} panels cannot cover the {bays} bays between the chords"
        raise MeshError(found, f"Ask for {bays} panels or more.")
    even = np.arccos(1 - 2 * arc) / np.pi if spacing == "cosine" else arc
    counts = _share(panels, np.diff(even), least=panels // bays if spacing == "split" else 1)
    numbered = np.concatenate([[0], counts.cumsum()])
    places = _from_even(np.interp(np.arange(panels + 1), numbered, even), spacing)
    edges = np.interp(places, arc, np.arange(bays + 1.0))
    edges[numbered] = np.arange(bays + 1)
    return edges


def _from_even(even: Floats, spacing: Spacing) -> Floats:
    return (1 - np.cos(np.pi * even)) / 2 if spacing == "cosine" else even


def _share(panels: int, widths: Floats, least: int) -> Ints:
    """Panels for each bay, widest first, in mirror pairs so that a symmetric wing stays so."""
    bays = len(widths)
    counts = np.full(bays, least)
    if bays % 2 and (panels - counts.sum()) % 2:
        counts[bays // 2] += 1
    symmetric = np.allclose(widths, widths[::-1], rtol=0.1)
    while spare := panels - counts.sum():
        widest = int(np.argmax(widths / counts))
        counts[widest] += 1
        if symmetric and spare > 1:
            counts[bays - 1 - widest] += 1
    return counts
