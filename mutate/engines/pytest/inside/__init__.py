"""The pytest fork server. Like `trial.inside`, it runs in the project's interpreter."""
