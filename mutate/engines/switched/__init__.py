"""The engine for Rust and Go, which uses mutant schemata.

The unedited suite must first pass this way too, on all workers at once.

1. Each mutant is a whole copy of the function that it edits (its host), which chooses among its
   copies by a file that it reads once. The compiler checks each copy alone, so an error in one
   makes that mutant `invalid`. An unedited copy shows whether copying itself is at fault.
2. The build tool runs the suite once through a wrapper, which records each test process, doctests
   included: its binary, folder and environment, and the functions that it called.
3. For a mutant, the processes that called its host start again, directly, with all their tests in
   the usual order, until one fails. A test must fail twice to kill.

The plain engine gets what a copy cannot stand for:

- constants and statics;
- a Rust function that is `const`, returns `impl Trait`, runs at build time or overflows the stack;
- a Go function that calls `recover`, and a file that uses `runtime.Caller`;
- a mutant that may leave an import unused or, under `deny(warnings)`, any name.
"""
