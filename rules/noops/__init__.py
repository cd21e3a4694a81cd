"""What a function that does nothing returns: a table for each language."""
