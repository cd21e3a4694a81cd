"""Finds hollow tests by experiment: it edits the code that each test runs, and runs the test.

All tests share the trial of each step, and a test leaves at the first edit that it notices:

1. Its functions do nothing. If it passes, what reading found is proven.
2. If it names nothing of the project, the source and the data are broken. If it passes, it is a
   `stand-in`.
3. If all its assertions may be skipped, a forced failure goes in front of each. If it passes, it is
   a `conditional-assertion`.
4. Its functions return another value. This step and the next two clear a test that asserts an
   absence, which no-ops cannot fail.
5. Its functions raise, and then are mutated. If it passes, it is `detects-nothing`.
6. If only the raised error failed it, mutants are also tried alone. If it passes, it gets a
   `no-assertion` note.

Any failure clears a test with a sound assertion of a value. Any other test has to fail an
assertion, and its suspicion is withdrawn only if that repeats. What only a run finds is a note in a
test that the change merely edited. So is a stand-in that names the project's types, which a
compiler may check; that uses a helper from another file, which may be its subject; or that lies
among end-to-end tests.
"""
