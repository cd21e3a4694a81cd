"""Ready-made sets of subsystems, one file each."""
