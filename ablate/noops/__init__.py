"""Making a function do nothing. `rewrite` is the interface, and each language has a module."""
