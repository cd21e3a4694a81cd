"""What the lint rules share: the facts of a test, and knowledge of test libraries."""
