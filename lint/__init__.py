"""Tests that check nothing, and changes that hide failures."""
