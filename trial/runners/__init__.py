"""The test runners, with a folder for each toolchain. `trial/kinds.py` says how they are found."""
