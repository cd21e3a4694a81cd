"""Ablation: replacing functions with no-ops, to see whether any test fails.

A no-op keeps the signature, the decorators, and the async or generator form. It returns a neutral
value of the declared type, or of the type that its `return`s suggest, from the language's
`neutral.py`. A reducer returns its argument, a fluent method its receiver, and a hook or factory
the same keys, each neutral. A context manager still yields. In TypeScript and JavaScript the no-op
is a return before the body, under a condition that the compiler cannot decide. So the file still
compiles under `strict` and `noUnusedLocals`, and inferred types do not change.
"""
