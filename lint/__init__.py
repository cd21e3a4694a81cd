"""The lint check: finds tests that check nothing, and changes that hide test failures."""
