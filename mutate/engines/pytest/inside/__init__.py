"""The part of the warm engine that runs in the project's interpreter, as `trial.inside` does."""
