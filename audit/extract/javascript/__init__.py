"""The extractor for JavaScript and TypeScript, and for the templates of their frameworks.

It is one class, built in layers that each extend the one before: `bindings`, `expressions`,
`angular_views`, `classes`, `statements` and `components`. The two `*_templates` modules find the
expressions in markup, so that the same code can read them.
"""
