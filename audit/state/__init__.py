"""Phase 3: find mutable state, and the code that writes and reads it.

In: the linked `Program`.
Out: its state variables; which of them each subsystem of the library owns (`OwnedState`); where the
demo uses those (`DemoUsage`); and how the demo treats its own state (`StateProfile`).

`writes` lists every mutation, `variables` groups them into state, and `def_use` traces where a
value comes from. `words` compares identifiers, which is how a subsystem's terms find its state.
"""
