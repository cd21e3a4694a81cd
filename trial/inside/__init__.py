"""Code that also runs outside deadload's process, in whichever Python the project uses.

It needs only the standard library and pytest. What a plain trial loads runs on Python 3.6 and
pytest 3.3, so it has no `:=` and quotes its newer annotations. The rest needs Python 3.9. It is
imported through `path/_deadload.py`, so the `__init__.py` files above it must stay empty.
"""
