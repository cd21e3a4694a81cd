"""Which tests run which functions: recording it, asking about it, and reusing it after an edit.

A probe at the entry of each function reports its first few calls in each test, with the nearest
code of the project on the stack, and after that costs one comparison. Every line keeps its number.
Probes never decide a verdict: if a failing test passes without them, the whole suite runs without
them, and that test is *unknown*, which counts as reaching every function.

In Python each statement of a small change has a probe too, so its mutants skip the tests that run
the function and not the statement.

Code that runs outside a test counts for the whole suite, with these exceptions:

- A shared pytest fixture counts for each test that uses it, and `setUpClass` and the like for the
  files on either side.
- Under Vitest, Jest and `node --test` it counts for the test file, unless `isolate` is false.

Go's subtests count for their parent, and its parallel tests are credited with each other's code.
Rust's doctests count together, and its other threads and processes count for the whole suite.
Otherwise threads and child processes in the same language are followed. A child of a JavaScript
test counts for all that shares the test's modules, since it may outlive the test.

A test can depend on a function that it does not run, through a result that an earlier test left
behind. So a function also *reaches*:

- every test that shares its modules, if it ran during an import or below a caching decorator;
- every test that runs one of its callers, if that caller looks for a value and then stores it;
- in Python, every test that reads its file as text.
"""
