"""Fake work in the product's source: stubs, made-up data and swallowed errors."""
