"""The global names and well-known modules through which no test can reach the project."""

import builtins

from ..language import PlainNames

_MAY_LOAD_CODE = "__import__ __file__ __name__ __builtins__ eval exec compile globals input"
_MODULES = """
    pytest pytest_asyncio unittest mock hypothesis abc asyncio base64 bisect collections
    concurrent contextlib copy csv dataclasses datetime decimal enum fnmatch fractions functools
    hashlib heapq hmac io itertools json math operator os pathlib queue random re secrets shutil
    statistics string struct tempfile textwrap threading time typing uuid numpy pandas pydantic
    yaml
"""

PLAIN_NAMES = PlainNames(
    builtins=frozenset(dir(builtins)).difference(_MAY_LOAD_CODE.split()),
    modules=frozenset(_MODULES.split()),
)
