"""How long one run of `trace` waits for others, and what went wrong on the way."""

from __future__ import annotations

import os
from collections.abc import Mapping
from dataclasses import dataclass, field

from ...base import programs
from .. import steps

ANSWER_SECONDS = 4
SEARCH_DAYS = 7


@dataclass
class Inquiry:
    seconds: float = ANSWER_SECONDS
    days: int = SEARCH_DAYS
    warnings: list[str] = field(default_factory=list)
    failed: set[str] = field(default_factory=set)  # those whose answer is missing or incomplete
    _silent: set[str] = field(default_factory=set)  # programs that are not worth a second wait

    def warn(self, who: str, problem: str) -> None:
        self.failed.add(who)
        self.warnings.append(f"{who} {problem}")

    def seconds_to_search(self, who: str) -> float:
        """One that has answered may have a long history to read."""
        return self.seconds if who in self.failed else 15 * self.seconds

    def output_of(
        self,
        who: str,
        command: list[str],
        *,
        seconds: float | None = None,
        environment: Mapping[str, str] = os.environ,
        means_none: tuple[str, ...] = (),
    ) -> str:
        """Nothing if the command fails, and then a warning, unless it complains of one of `means_none`."""
        program, seconds = command[0], seconds or self.seconds
        if program in self._silent:
            return ""
        steps.log("ask", command=command)
        try:
            done = programs.run(command, seconds, {**environment, "LC_ALL": "C"})
        except programs.Failed:
            self._silent.add(program)
            self.warn(who, f"did not answer: no reply from {program} in {seconds:g} s")
        except FileNotFoundError:
            self.warn(who, f"cannot be asked: {program} is not on PATH")
        except OSError as error:
            self.warn(who, f"cannot be asked: {program}: {error.strerror}")
        else:
            output, complaint = (text.decode(errors="replace") for text in (done.output, done.errors))
            if not done.status:
                return output
            if not any(words in complaint + output for words in means_none):
                lines = complaint.strip().splitlines() or [f"{program} ended with status {done.status}"]
                self.warn(who, f"did not answer: {lines[-1]}")
        return ""
