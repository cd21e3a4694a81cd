"""The engine for Java: a resident compiler, and a resident JVM that loads the project anew.

docs/languages.md explains why each shortcut is exact.
"""
