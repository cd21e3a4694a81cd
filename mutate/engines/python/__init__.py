"""The warm Python engine: it collects the suite once for each worker, and swaps mutants in.

It may find a kill in any process, and then confirms it. It lets a mutant survive only in a new fork
in which no test has run before, since a test can leave state anywhere. docs/engines.md lists what
it cannot see, and each project in `tests/situations/` lists its mutants' statuses and routes.

Once for a run, `baseline` records coverage and `suite` indexes it. Then, for each mutant, `plan`
says which tests matter, and `deciding` runs them through `swapping` and `ordered`. `confirming`
checks that a failure is the mutant's doing. `servers` owns the test processes, whose code is in
`inside`. `inside/messages.py` defines every request and reply.

The baseline runs the suite with a counter before each statement: forward in one process, and
backward in another. That shows four things:

- A test is a *writer* if a snapshot of the project's modules, the shared fixtures and the process's
  settings differs after it. It runs before any later test that is to clear a mutant.
- A test that fails backward needs others. Control runs show whether it needs the writers, its file,
  or all tests before it. Those run before it, and it runs after a mutant in them.
- If a statement runs more often, or a file is read, in one direction only, something unseen keeps a
  result. The mutants there must survive the whole suite.
- The mutants of a statement that a shared fixture runs meet the tests in that fixture's scope, and
  all later ones if it changed shared state.

The forward run also does weak mutation. An *infection check* evaluates a mutant beside the
original, with no side effect. A mutant *infects* a test if the two differ there, or if the check
cannot tell, and other tests are skipped for it. If a test fails twice with the checks in place,
they are dropped.

Each mutant is decided on one route:

- `compile` runs nothing. The mutant is invalid, or has the original's bytecode.
- `probe` runs nothing. The mutant infects no test.
- `swap` runs the likeliest killers in a long-lived worker, with one function's `__code__` or
  default replaced. It decides most kills, and never a survivor.
- `fork` runs the infected tests and what they need, in the suite's order, in a fork of the
  collected suite. The edit is on disk too. It decides survivors, timeouts and the other kills.
- `import` does the same after a new import and collection, in a fork that has only the dependencies
  loaded. The likeliest killers are collected and tried first. It takes a mutant that runs at import
  or collection, warns as it compiles, or changes a live closure's cells, and all mutants if
  collection starts a thread or writes a file.
- `plain` takes a mutant if the unedited suite fails on the route that it needs, or if a thread
  raised while warnings are errors.

A `swap` kills only if the test fails twice with the mutant and then passes without it. The worker
has the state that most tests see. So the test must also fail in a fork if it sees another state, if
it takes another path backward, or if the mutant has a part in state that a writer makes. A fork's
failure is rerun, and a control run of the same tests must pass without the mutant.

A survivor must leave shared state as the original does. Otherwise it runs the whole suite, as it
does if it runs at the project's import, or infects a test that changes a shared fixture. In and
around `while` loops the quick tests keep the suite's order, since it decides between `killed` and
`timeout`.

With several jobs, a run that mostly sleeps gives its core to the next mutant, so up to three times
as many runs as jobs may be under way.
"""
