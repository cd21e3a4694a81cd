"""The formats of the harnesses that evaluations run in."""
