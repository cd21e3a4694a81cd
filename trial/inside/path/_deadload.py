"""Makes `_deadload.trial.inside...` importable, under a name that no project's module has."""

import os

__path__ = [os.path.normpath(os.path.join(__file__, "../../../.."))]
