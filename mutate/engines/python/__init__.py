"""The warm Python engine. docs/warm-engine.md defines its terms and says why it is exact.

Once for a run, `baseline` records coverage and `suite` indexes it. Then, for each mutant, `plan`
says which tests matter, and `deciding` runs them through `swapping` and `ordered`. `confirming`
checks that a failure is the mutant's doing. `servers` owns the test processes, whose code is in
`inside`.
"""
