"""Fake work in the product's source: stubs, made-up data and swallowed errors.

The rules go by the structure of the code and by library calls, not by what a name or a comment
says. Names are matched without types, so a stub is missed if another function has its name, if
nothing calls it, or if more than 40 files mention it. A table that a route or a component simply
returns is spared, since it is as often real content. `if err != nil`, a match on `Err(_)`,
`.catch(...)` and `suppress(Exception)` count as handlers. In Go an error is recognised by the names
`err` and `...Err`. The inside of a Rust macro is not read.
"""
