"""Grading and calibrating a Harbor task as it is, with no container engine."""
