"""How a command ends: the message for a failure, and the object that `--json` prints even then."""

from __future__ import annotations

import argparse
import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from ..classad.bindings import MissingBindings
from . import Failure, steps

Json = dict[str, Any]


def add_json(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print one JSON object")


def print_answer(options: argparse.Namespace, fields: Json, lines: Iterable[str]) -> None:
    print(json.dumps(fields, indent=2) if options.json else "\n".join(lines))


class Answer:
    """Collects the fields as a command goes on, or prints its text for a person instead."""

    def __init__(self, is_json: bool, fields: Json) -> None:
        self.is_json = is_json
        self.fields = fields

    def say(self, text: str) -> None:
        if not self.is_json:
            print(text)


@contextmanager
def answering(options: argparse.Namespace, **fields: Any) -> Iterator[Answer]:
    answer = Answer(options.json, {**fields, "failure": None})
    try:
        yield answer
    except Exception as error:
        answer.fields["failure"] = message_for(error)
        raise
    except KeyboardInterrupt:
        answer.fields["failure"] = "interrupted"
        raise
    finally:
        if answer.is_json:
            print(json.dumps(answer.fields, indent=2))


def message_for(error: Exception) -> str:
    if isinstance(error, (Failure, MissingBindings)):
        return str(error)
    if isinstance(error, PermissionError):
        return f"{error.filename}: permission denied; run this as its owner, or as root"
    if isinstance(error, OSError):
        return f"{error.filename}: {error.strerror}" if error.filename else str(error)
    steps.log("fault", error=repr(error))
    return f"internal fault ({type(error).__name__}: {error}); please report it"
