"""What the lint rules share: the facts about a test, and knowledge of test libraries."""
