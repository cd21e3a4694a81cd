"""Tampering: what a change does to the tests, other than satisfy them."""
