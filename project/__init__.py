"""The model of the audited project, which every check asks what a file is."""
