"""The audit: a static analysis that tells whether delivered code is used, dead or written twice.

`run.examine` runs five phases, and each imports only those before it:

1. `extract` lowers each source file to language-independent facts.
2. `link` runs a points-to analysis over them, and builds the call graph.
3. `state` finds mutable state, with the code that writes and reads it.
4. `match` pairs each subsystem of the library with the demo's uses and copies of it.
5. `verdict` turns each pairing into a cell of the report.

`unwired` is a separate search, in all five languages, for code that no entry point reaches.

The *library* is the code that a project offers, and the *demo* is the program that should use it. A
*subsystem* is one stateful feature, such as sorting. The user may name subsystems. Otherwise each
*unit* (a class, hook, closure factory or module that owns state) is one.
"""
