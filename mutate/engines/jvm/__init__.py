"""The engine for Java: one compilation for many mutants, and a resident JVM.

docs/languages.md explains why each shortcut is exact.
"""
