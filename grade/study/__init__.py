"""Judging many deliveries, on this machine or on a cluster."""
