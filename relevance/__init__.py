"""Whether each test that a change brings fails without it.

A test is judged if its text changed, apart from layout and comments, or if it is a new row of a
table. A failure for a missing name decides nothing, since any test of a new function has one. Such
a test runs again with an empty stub for each new name. If it passes there, it is `needs_symbol`
where it uses a new name, and `irrelevant` where only its file does. In Go's stubs an old field
keeps its old struct tag.

A test that fails through no fault of the change is `not_evaluated`: an edited one with the same
error at the base, or a new one with an error, other than an assertion's, that old tests have at the
base. A change is not called untested while one of its tests is failing, not evaluated or flaky only
without it, or where the tests load a built or installed copy.

With `--quick`, a change with a relevant test takes one run of the suite and four of its own tests,
or five with stubs. A red suite, a changed helper or data file, or the lack of a relevant test adds
a run at the base. Old tests that fail only with the change run four more times at the base.
In `check` and the gate, the runs without the change are not repeated until the base or a test
differs.
"""
