"""`go test`.

A subtest counts as part of its parent, but a method of a testify suite is a test of its own:
`lot_test.go::TestLotSuite/TestFull`. After a test panics, the rest of its package runs in a new
process. That, and leaving a test out, need Go 1.20. A package that does not build does not stop the
others.
"""
