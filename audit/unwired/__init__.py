"""Finds unwired code: functions, classes and modules that no entry point reaches.

`outlines` reads each file's definitions and the names that they use. `graph` resolves those names,
`roots` adds the entry points and the public API, and `wiring` searches the result. `clusters`
groups what was not reached into the report's items, and `run` puts them in the report.

A name that could mean several definitions reaches them all, so the search errs toward alive.

Code is also wired without its name:

- by a decorator or annotation that may register it, once its module or class is wired;
- as a route or a command, once its router or group is included somewhere;
- as a method of a wired class whose supertype is from outside;
- by a computed name or import in wired code.

An import or a re-export alone is no use. Examples, scripts, generated code and files with a syntax
error are not judged, and wire what they name. A function that only resets state for tests is
spared.

Java, Rust and Go are resolved by name and visibility. The API is Java's `public` and `protected`,
unless Maven builds a Spring Boot application; `pub` in a Rust crate with a library; and Go's
exported names outside `internal/` and `package main`. Wired with their type or file are Java's
annotated code, getters and setters; Rust's trait methods and items under an attribute macro; and
Go's exported methods and `init`.
"""
