"""Finds unwired code: functions, classes and modules that no entry point reaches.

`outlines` reads each file's definitions and the names that they use. `graph` resolves those names,
`roots` adds the entry points and the public API, and `wiring` searches the result. `clusters`
groups what was not reached into the report's items, and `run` puts them in the report.

A name that could mean several definitions reaches them all, so the search errs toward alive.
"""
