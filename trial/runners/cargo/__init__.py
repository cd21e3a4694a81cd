"""`cargo test`.

Features come from the CI step (`cargo test`, `cargo nextest run` or `cargo llvm-cov`, on GitHub or
GitLab) that builds the most and is not for the nightly compiler. Features or targets after `--`
take their place. Where every such step chooses targets that leave doctests out, they are not run.

A binary with `harness = false` is one test. A test is left out by its name, so one of the same name
in another binary goes with it, and so do other doctests of the same item. Outside a sandbox, the
cache folder keeps the compiled dependencies of the last four projects.
"""
