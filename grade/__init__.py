"""What composes the checks."""
