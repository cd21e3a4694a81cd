"""The stop hook, which sends an agent back once."""
