"""The test runners, with a folder for each toolchain. `trial/kinds.py` says how they are found.

To add one, write a module that sets `KIND` to a `RunnerKind`, whose class follows the `Runner`
protocol in `trial/runner.py`. `go/runner.py` is a whole example. `trial/compiled/` has parts that
suit any tool: `watched` runs it within its limits, `tested` turns its results into a `Run`, and
`ExcludingRunner` keeps the tests to leave out. A tool for Node.js subclasses `NodeRunner` and calls
its `kind` with a `NodeTool`, as `node/jest.py` does. Its reporter goes in `node/inside/`.

A runner gives an outcome for each test, and a run with no whole report has crashed. A second test
with the same id gets ` (2)`. Rust's tests and Go's packages run one at a time, so that a mutant
which fails one test and hangs another always gets the same status. A compiled language's build is
outside a trial's time limit and the baseline that it comes from: only `timeout` bounds it.
"""
