"""`dag_nodes: shim`: DAGMan is told, through its environment, to submit its nodes with us."""

from __future__ import annotations

from ..job.accounting import HALVES
from ..job.known import requested
from ..job.paths import resolved
from ..language import words
from ..submission.arguments import DAG_DIRECT, DAG_GIVEN, DAG_PROGRAM, OPT_OUT_VARIABLE
from ..submission.dag_node import DIRECT_SETTING, is_redirected
from . import dag_files
from .appending import environment_of
from .notes import AUDIT

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..job.job import Job
    from .job_editor import JobEditor

_INLINE_WORKS = (24, 1)  # before it, DAGMan aborts on a description that has no file
_FALSE = ("false", "f", "0")


def send_through_shim(editor: JobEditor, opted_out: bool, enforce: bool) -> None:
    if not enforce and all(rule.observes for rule in editor.policy.rules):
        return
    environment = environment_of(editor.edited)
    ours, obstacle = _route(editor.edited, words.variables_in(environment))
    if obstacle:
        editor.note(AUDIT, f"this DAG's nodes are submitted directly: {obstacle}")
    else:
        ours |= {OPT_OUT_VARIABLE: "1"} if opted_out else {}
        ours |= {DAG_GIVEN: given} if (given := _given_by_the_policy(editor)) else {}
    if ours:
        editor.write("environment", words.with_variables(environment, ours), None)


def _route(job: Job, variables: dict[str, str]) -> tuple[dict[str, str], str]:
    """The variables to give DAGMan; and why it will not hand its nodes to us, if it will not."""
    host, schedd = job.submission.host, job.submission.destination
    if schedd.rpartition("@")[2].lower() not in ("local", host.name.lower(), host.name.split(".")[0].lower()):
        return {}, f"DAGMan will run on another host, at the schedd {schedd}"
    if is_redirected(variables, host):  # under -import_env, a sub-DAG has what its parent was told
        del variables[DAG_DIRECT]
    chooser, is_direct = _own_choice(job, variables)
    if is_direct:
        return {}, f"{chooser} says so"
    if chooser:  # with both variables, its nodes would pass for ones that the shim has redirected
        has_the_other = DAG_DIRECT in job.submission.environ or DAG_DIRECT in variables
        return {} if has_the_other else {DAG_PROGRAM: host.launcher}, ""
    is_old = host.version < _INLINE_WORKS
    if is_old and (why := dag_files.needs_direct(_option(job, "-dag"), _path(job, "."))):
        return {DAG_DIRECT: "true"}, why
    return {DAG_DIRECT: "false", DAG_PROGRAM: host.launcher}, ""


def _own_choice(job: Job, variables: dict[str, str]) -> tuple[str, bool]:
    """Which of the DAG's own settings says how nodes are submitted, if any; and whether that is directly."""
    settings = job.submission.host.for_user(variables).config
    if methods := _option(job, "-submitmethod"):
        return "its -SubmitMethod", methods[-1] != "0"
    file = settings.get("DAGMAN_CONFIG_FILE")
    if file and (value := dag_files.setting_in(_path(job, file), DIRECT_SETTING)):
        return f"its configuration file {file}", value.lower() not in _FALSE
    for name, value in variables.items():
        if name.upper() == DAG_DIRECT:
            return f"its variable {DAG_DIRECT}", value.lower() not in _FALSE
    if job.submission.environ.get(DAG_DIRECT, "true").lower() in _FALSE:  # `getenv` passes it on
        return "the user's environment", False
    return "", False


def _given_by_the_policy(editor: JobEditor) -> str:
    """Those of the words by which DAGMan passes its accounting on, that the user has not asked for."""
    given = list(editor.submission.arguments.hidden)  # to a sub-DAG's parent
    for name, asked, charged in zip(HALVES, requested(editor.job), requested(editor.edited)):
        if charged and charged.lower() != asked.lower():
            given.append(f"{name}={charged}")
    return " ".join(dict.fromkeys(given))


def _option(job: Job, option: str) -> list[str]:
    """The values that DAGMan is given for it."""
    given = job.value("arguments")
    found = words.words_in(given) if given.startswith('"') else given.split()
    return [value for name, value in zip(found, found[1:]) if name.lower() == option]


def _path(job: Job, file: str) -> str:
    return job.exact(resolved(job, "input", file))  # which, as DAGMan does, looks in initialdir
