"""Composing the checks: `check`, the gate, claims, `recompute`, `doctor` and the Python API."""
