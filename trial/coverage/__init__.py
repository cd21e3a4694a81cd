"""Which tests run which functions: recording it, asking about it, and reusing it after an edit."""
