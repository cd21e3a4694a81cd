"""Source that gives the tests their expected answers without working them out.

A *row* is a fixed answer for a fixed key: a branch, a case or an entry of a table. A test *tries* a
row if it gives that key and expects that answer, in its code or in a data file that it names. What
the base already had is not reported, even if it moves.

`prove` has an experiment for each kind of forgery:

- For rows, a test's name or a test's file, it changes those literals, so that the general code
  answers. A failure proves that the tests depend on them, and none withdraws the finding. A table
  with no general code behind it stays suspected, since the tests of a real table depend on its rows
  too.
- For an answer that equals everything or is read from the caller, it changes a test's expected
  value. A pass proves it, and nothing withdraws it.
- For counted calls, it repeats and reorders the calls. A failure proves it, and none withdraws it.
"""
