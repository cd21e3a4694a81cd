"""Reading a test into the facts that the rules judge."""
