"""Phase 5: give each subsystem a verdict, with its evidence.

In: the `Program`, and a `SubsystemResult` for each subsystem.
Out: a `Cell` of the report for each, and the report's facts about the whole project.

`rule` is the verdict table, and `cells` applies it. Before an inferred unit is reported as unused,
`units` checks it again with reachability by names.
"""
