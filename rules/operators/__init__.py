"""The native catalogue: one module for each language, named after it, with a `TABLE`."""
