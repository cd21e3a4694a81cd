"""Ablation: replacing functions with no-ops, to see whether any test fails."""
