"""The fourth phase: whether the demo's state is a copy of the library's."""
