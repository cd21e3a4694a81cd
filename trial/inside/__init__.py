"""Code that also runs outside deadload's process, in whichever Python the project uses.

It needs only the standard library and pytest, and runs on Python 3.9 and later. It is imported
there through `path/_deadload.py`, so the `__init__.py` files above it must stay empty.
"""
