"""Have your submissions pass through the shim again."""

from __future__ import annotations

import argparse
import os

from ...submission.arguments import OPT_OUT_VARIABLE as VARIABLE
from .opt_out import configure as configure
from .opt_out import own_file


def run(options: argparse.Namespace) -> int:
    path = own_file()
    print(f"Removed {path}." if path.exists() else "You had no opt-out file.")
    path.unlink(missing_ok=True)
    if os.environ.get(VARIABLE):
        print(f"{VARIABLE} is set in this shell; unset it too.")
    return 0
