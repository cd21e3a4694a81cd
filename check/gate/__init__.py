"""The stop hook, which asks a coding agent to go on working if a check finds a fault."""
