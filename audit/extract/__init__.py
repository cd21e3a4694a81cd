"""One pass over a syntax tree for each language, giving the same kind of facts."""
