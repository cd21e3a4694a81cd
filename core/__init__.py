"""What every part shares: the report model, settings, source text, edits and git."""
