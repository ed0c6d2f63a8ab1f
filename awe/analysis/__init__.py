"""The user's verbs: simulate and polar."""
