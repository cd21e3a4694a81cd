"""Phase 4: clone detection. Find state in the demo that duplicates a subsystem of the library.

In: the `Program`, and the subsystems that the user named, if any.
Out: a `SubsystemResult` for each subsystem, with the demo's uses and copies of it.

`subsystems` runs the `state` phase and this one. `clones` finds copies under any names. `fragments`
cuts the code up, `steps` and `fingerprints` read what it does, and `similarity` compares that.
`demos` tells what each demo ought to use, from `references` and `titles`. `pairs` gathers the
evidence, and `odds` weighs it. Where the user named a subsystem, `copies` first looks for state
that its terms describe.
"""
