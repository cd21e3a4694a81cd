"""Testing a grader: with the reference, with nothing, with known cheats and with mutants."""
