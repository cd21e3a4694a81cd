"""The extractor for JavaScript and TypeScript, and for the templates of their frameworks.

It is one class, built in layers that each extend the one before: `bindings`, `expressions`,
`angular_views`, `classes`, `statements` and `components`. The two `*_templates` modules find the
expressions in markup, so that the same code can read them.

A Vue tag that its file does not import means the component with that file name, as in Nuxt. A
script in HTML is read without a server's `{{ }}`, `{% %}` and `<% %>`, if each is on one line. One
whose `type` is not JavaScript is skipped.
"""
