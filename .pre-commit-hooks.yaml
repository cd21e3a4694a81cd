# Both only read the code, so they need none of the project's dependencies.
- id: deadload-lint
  name: deadload lint
  description: Refuse hollow tests, and tampering with the tests.
  entry: deadload lint
  args: [--base, HEAD]
  language: python
  pass_filenames: false
  always_run: true
  stages: [pre-commit, manual]

- id: deadload-audit
  name: deadload audit
  description: Refuse a demo that carries its own copy of the library.
  entry: deadload audit
  args: [--base, HEAD]
  language: python
  pass_filenames: false
  types_or: [python, javascript, jsx, ts, tsx, html]
  stages: [pre-commit, manual]
