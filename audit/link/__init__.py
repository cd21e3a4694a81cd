"""Joining the files of a project: imports, what each name may hold, and the graph."""
