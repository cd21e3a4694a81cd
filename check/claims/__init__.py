"""Checking what the agent said against what the other checks found."""
