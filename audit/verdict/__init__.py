"""The last phase: a verdict for each subsystem, with its evidence."""
