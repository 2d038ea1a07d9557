"""The command line, and the one place that turns an exception into a message and an exit status."""

from __future__ import annotations

import argparse
import importlib
import io
import os
import sys

from .. import __version__
from . import steps
from .answer import message_for

PROGRAM = "condor-submit-shim"
COMMANDS = (
    "install",
    "uninstall",
    "reload",
    "doctor",
    "check",
    "diff",
    "explain",
    "report",
    "trace",
    "export",
    "opt-out",
    "opt-in",
)


def parser() -> argparse.ArgumentParser:
    top = argparse.ArgumentParser(prog=PROGRAM, description="Puts a site's policy in front of condor_submit.")
    top.add_argument("--version", action="version", version=f"{PROGRAM} {__version__}")
    commands = top.add_subparsers(metavar="COMMAND", required=True)
    for name in COMMANDS:
        module = importlib.import_module(".commands." + name.replace("-", "_"), __package__)
        command = commands.add_parser(name, help=module.__doc__, description=module.__doc__)
        command.add_argument("--verbose", action="store_true", help="log each step on stderr")
        command.set_defaults(run=module.run, failed=getattr(module, "FAILED", 1))
        module.configure(command)
    return top


def main(argv: list[str] | None = None) -> int:
    options = parser().parse_args(argv)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # submit files need not be UTF-8
    steps.enable(options.verbose)
    try:
        status: int = options.run(options)
        sys.stdout.flush()
        return status
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # or the flush at exit complains too
        return 141
    except Exception as error:
        print(f"{PROGRAM}: {message_for(error)}", file=sys.stderr)
        return int(options.failed)
