"""The engines that decide mutants. Each folder has a `factory.py` with `engine_for`."""
