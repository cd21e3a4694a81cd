"""What the agent said, set against what was found."""
