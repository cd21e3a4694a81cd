"""Running the checks on each delivery of a study, on this machine or on a cluster."""
