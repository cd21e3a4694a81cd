"""Deriving a report's verdicts again, and the bundle with which a reviewer checks them.

An input has changed if it was edited or removed, or if a source file was added. Other new files,
such as logs and the report itself, do not count. Nor does what the report has as `not_evaluated`.
A bundle's folder must be new or empty. Inside the project it gets a `.gitignore`, so that no later
audit reads it.
"""
