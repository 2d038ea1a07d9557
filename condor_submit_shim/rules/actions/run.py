"""Starts a program of the admin's, for what no rule can say; see [below](#running-a-program)."""

from __future__ import annotations

from ...base import limits, reasons, unix
from ...base.errors import Unsure
from ...classad.quoting import inert
from ...job import marks
from ...job.expansion import STATEMENT
from ...language.commands import canonical, is_attribute, shown
from ...policy import options
from ...submission.arguments import unfit_as_options
from ..notes import AUDIT, REFUSAL
from ..parts import Action

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from ...policy.fields import Field
    from ...policy.model import Template
    from ..back_ends import Setting
    from ..job_editor import JobEditor

    Program = tuple[list[Template], float]  # its words, and the seconds that it may take

_ANSWER = {"options": list, "set": dict, "default": dict, "warn": str, "refuse": str}


def _check_command(words: list[Template], field: Field) -> None:
    if words and (len(words[0]) > 1 or not words[0][0].startswith("/")):
        field.fail("command is a list that begins with a program's absolute path, without placeholders")
    elif len(words) == 1 and " " in words[0][0]:
        field.warn("there is no shell; to give the program arguments, write a list")


def apply(editor: JobEditor, program: Program) -> None:
    words, seconds = program
    submission, name = editor.submission, words[0][0]
    if (editor.rule and editor.rule.observes) or not submission.is_real:
        editor.note(AUDIT, f"{name} is not started here; in a real submission it may change more")
        return
    editor.draft.reads.add(STATEMENT)
    if editor.job.statement.is_empty() or any(note.kind == REFUSAL for note in editor.draft.notes):
        return
    if editor.location not in submission.answers:  # the first job that the rule matches fills the words in
        submission.answers[editor.location] = _ask(editor, [_word(editor, word) for word in words], seconds)
    answer, problem = submission.answers[editor.location]
    editor.filler.used_private = False
    for kind, say in {"refuse": editor.refuse, "warn": editor.warn}.items():
        if answer.get(kind):
            say([answer[kind]])
    for kind, edit in {"default": editor.default, "set": editor.set}.items():
        for key, value in answer.get(kind, {}).items():
            edit(key, value)
    editor.add_options(answer.get("options", []))
    if problem:
        raise Unsure(reasons.PROGRAM, program=name, problem=problem)


def _word(editor: JobEditor, template: Template) -> str:
    """What has no value yet, such as $(Cluster), is given as the user wrote it."""

    def exact(reference: str) -> str:
        try:
            return editor.job.exact(marks.mark(reference))
        except Unsure:
            return reference

    return marks.replaced(editor.filler.text(template), exact)


def _ask(editor: JobEditor, command: list[str], seconds: float) -> tuple[dict[str, Any], str]:
    """The answer, and what went wrong. Then only a refusal is left of it."""
    import json  # these take longer to load than a routine submission runs

    from ...base import programs

    submission = editor.submission
    question = {
        "user": submission.submitter.user,
        "groups": submission.submitter.groups,
        "host": editor.filler.host,
        "arguments": submission.arguments.given,
        "directory": submission.directory,
        "dry_run": submission.arguments.is_dry_run,
    }
    try:
        done = programs.run(
            command,
            seconds,
            submission.environ,
            json.dumps(question).encode(),
            errors=None if unix.isatty(2) else programs.DISCARDED,
            most_bytes=limits.PROGRAM_OUTPUT_BYTES,
        )
    except OSError as error:
        return {}, f"cannot be started ({error.strerror})"
    except programs.Failed as failure:
        return {}, str(failure)
    answer = None
    try:
        answer = json.loads(done.output) if done.output.strip() else {}
        if not done.status:
            return _checked(answer), ""
        problem = ""
    except (ValueError, RecursionError):
        problem = "printed something that is not JSON"
    except TypeError as mistake:
        problem = f"gave a bad answer: {mistake}"
    refusal = answer.get("refuse") if isinstance(answer, dict) else None
    problem = f"ended with status {done.status}" if done.status else problem
    return {"refuse": str(refusal)} if refusal else {}, problem


def _checked(answer: Any) -> dict[str, Any]:
    if not isinstance(answer, dict):
        raise TypeError("it must be a JSON object")
    answer = {key: value for key, value in answer.items() if value is not None}
    for key, value in answer.items():
        if not isinstance(value, _ANSWER.get(key, ())) or "\\x00" in repr(value):
            raise TypeError(f"`{key}` is not one of {', '.join(_ANSWER)}, or has the wrong type")
    if not _is_text(answer):
        raise TypeError("it has half of a surrogate pair, which is no character")
    words = answer.get("options", [])
    if problem := "options are strings" if {*map(type, words)} - {str} else unfit_as_options(words):
        raise TypeError(problem)
    for kind in answer.keys() & {"set", "default"}:
        answer[kind] = {canonical(key): _setting(canonical(key), item) for key, item in answer[kind].items()}
    return dict(answer)


def _is_text(value: Any) -> bool:
    """JSON can spell a lone surrogate. Only those that stand for a byte of an argument can be passed on."""
    if isinstance(value, str):
        return not any("\ud800" <= char < "\udc80" or "\udd00" <= char <= "\udfff" for char in value)
    items = [*value, *value.values()] if isinstance(value, dict) else value if isinstance(value, list) else []
    return all(map(_is_text, items))


def _setting(key: str, value: Any) -> Setting:
    """As the action `set` reads it from YAML. A string is text through and through."""
    if not shown(key).removeprefix("+").isidentifier() or key.lower() in ("queue", "include", "if"):
        raise TypeError("a key is neither a submit command nor a +Attribute")
    if isinstance(value, dict) and list(value) == ["expr"] and isinstance(value["expr"], str):
        if not _parses(value["expr"]):
            raise TypeError(f"the value of {key} is not a ClassAd expression")
        return "expression", [value["expr"]]
    if isinstance(value, str):
        return ("string", [value]) if is_attribute(key) else ("text", [inert(value)])
    if isinstance(value, (bool, int, float)) and abs(value) < 1 << 63:
        return "expression", [str(value).lower()]
    raise TypeError(f"the value of {key} is no string, number, boolean or expr")


def _parses(expression: str) -> bool:
    from ...classad.expression import UNKNOWN, evaluate

    if "\n" in expression:
        return False
    if evaluate(expression, lambda _: 1) is not UNKNOWN:
        return True
    from ...classad import bindings

    try:
        return bindings.parse_expression(expression) is not None
    except bindings.MissingBindings:
        return True  # the real binary will tell


_OPTION = options.fields(
    options.required("command", options.one_or_more(options.TEMPLATE_OR_EMPTY).checked(_check_command)),
    options.optional("timeout", options.seconds(most=3600), 10.0),
)
PART = Action(_OPTION, apply, export="a schedd starts no program", templates=lambda program: program[0])
