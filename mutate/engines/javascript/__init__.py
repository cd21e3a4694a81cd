"""The fast engine for Vitest and Jest: every mutant behind a switch, in a runner kept warm."""
