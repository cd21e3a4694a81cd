"""Running audited code: workspaces, supervised processes and test runners."""
