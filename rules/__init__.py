"""What the checks know about frameworks, agents and tests, as data and small rules."""
