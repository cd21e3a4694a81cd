"""Whether each test that a change brings fails without it."""
