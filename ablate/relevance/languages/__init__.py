"""One module for each language, with its `DIALECT`."""
