"""The engine for Rust and Go, which uses mutant schemata.

Many mutants are compiled at once, as copies of the function that they edit (their host), and a
file chooses among them at run time. docs/languages.md explains why each shortcut is exact.
"""
