"""The rules that find hollow tests, which are tests that pass whatever the code does.

Each module states one principle and exports a `RULE` that reports the tests which break it.
"""
