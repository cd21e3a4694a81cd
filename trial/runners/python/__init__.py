"""Python's test suites: finding the project's own command, and running it in a workspace."""
