"""SystemStructure: names, mass, frames, placement and lowering."""
