"""Judging many deliveries: grading, calibration, runs and statistics."""
