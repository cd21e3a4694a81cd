"""Deriving a report's verdicts again, and the bundle with which a reviewer checks them."""
