"""Where deadload keeps what it may reuse. Nothing there is needed for a right answer."""

import os
from pathlib import Path

import platformdirs


def cache_folder(*parts: str) -> Path:
    """A folder in the user's cache directory, or in `DEADLOAD_CACHE`. It may not exist yet."""
    home = os.environ.get("DEADLOAD_CACHE") or platformdirs.user_cache_dir("deadload")
    return Path(home, *parts).absolute()
