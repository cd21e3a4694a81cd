"""Building blocks for compiled languages. This folder is not a language itself."""
