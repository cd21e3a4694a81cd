"""The third phase: which state each side holds, and how the demo uses it."""
