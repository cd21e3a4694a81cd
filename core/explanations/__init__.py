"""What each rule means, how sure it is, and what to do: one TOML file for each group of rules.

`deadload rules`, the report's formats and docs/rules.md are all made from these files.
"""
