"""Finds what an edit to the tests lost, by running the old tests beside the new ones.

The base's tests, helpers, data and settings are put over the delivered source. A change that only
adds tests costs no run. `expectations` judges the old tests that then fail.

`rewrites` judges those that still pass, by running both versions on the same mutants. A mutant that
only the old test kills proves a loss. It is only a note if reading suspected nothing and the new
tests gain as many kills as they lose. If all mutants were tried and no kill was lost, the suspicion
is withdrawn, unless a tolerance grew or an expected error got vaguer: no mutant errs so slightly.
"""
