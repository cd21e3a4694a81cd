"""The facts about a test's code, and the analyses of it that the lint rules share."""
