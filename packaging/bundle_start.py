"""Runs first in a bundle, so that the programs which it opens load the system's libraries."""

import os
import sys

if sys.platform == "linux":
    os.environ.pop("LD_LIBRARY_PATH", None)
    if users_own := os.environ.get("LD_LIBRARY_PATH_ORIG"):
        os.environ["LD_LIBRARY_PATH"] = users_own
    os.environ["PYINSTALLER_RESET_ENVIRONMENT"] = "1"  # our own child then sets itself up afresh
