"""Knowledge of languages and frameworks, as data or small declarations."""
