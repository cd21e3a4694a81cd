"""Phase 4: clone detection. Find state in the demo that duplicates a subsystem of the library.

In: the `Program`, and the subsystems that the user named, if any.
Out: a `SubsystemResult` for each subsystem, with the demo's uses and copies of it.

`subsystems` runs the `state` phase and this one. `copies` decides whether the demo's state does a
subsystem's work. Where no subsystem is named, `clones` first narrows the candidates. Clones are
recognised by their state, operations and names, and not by their text.
"""
