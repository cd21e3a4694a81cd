"""Reading a test into the facts that the rules judge.

These count as checks: an assertion in a helper, page object, fixture or hook, in any test file; an
expected exception; a mock's call assertions; Testing Library's `getBy`; `check=True` on a
subprocess; a `done` callback; `unwrap` and `?`; and a check for the compiler. A weak assertion
beside a sound one is reported only if it is a mistake wherever it stands, as `or True` is.
"""
