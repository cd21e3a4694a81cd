"""What deadload knows of each programming language.

Each folder here, other than `compiled`, is a language and exports `LANGUAGE`. `language.py` says
what that holds, and `registry.py` finds it. The other modules are shared by all languages.
"""
