"""What deadload knows of each programming language.

Each folder here, other than `compiled`, is a language and exports `LANGUAGE`. `language.py` says
what that holds, and `registry.py` finds it. The other modules are shared by all languages.

A language's folder usually has these files, and `go/` is the smallest example: `manifests.py`,
`operators.py`, `noops.py`, `probes.py` with `inside/`, `terms.py`, `product.py`, `answers.py`,
`dialect.py` and `naming.py`.

The lint knows assertions by names such as `assert_equal` (see `lint/reading/claims.py`). Where a
test library spells them otherwise, as in `refute_equal`, have `terms` lower them to those names. A
prefix in `assertion_prefixes` makes a call count as an assertion, but no rule reads its claim.
"""
