"""A DAG's node. It must become the job that DAGMan would have made of it directly, plus the policy."""

from __future__ import annotations

from .arguments import DAG_DIRECT, DAG_GIVEN, DAG_PROGRAM, parse_arguments

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping

    from ..base.host import Host
    from .arguments import Arguments

DIRECT_SETTING = DAG_DIRECT.removeprefix("_CONDOR_")
_NO_FILE_CHECKS = ("-disable", "-allow-crlf-script")


def is_redirected(variables: Mapping[str, str], host: Host) -> bool:
    """Whether DAGMan's environment says what the shim puts there."""
    return variables.get(DAG_DIRECT) == "false" and variables.get(DAG_PROGRAM) == host.launcher


def take(arguments: Arguments, environment: dict[str, str], host: Host) -> Arguments:
    """The node's arguments. What the shim told DAGMan leaves `environment`, or `getenv` would copy it."""
    *words, file = arguments.words
    is_ours = is_redirected(environment, host)
    if is_ours:
        del environment[DAG_DIRECT], environment[DAG_PROGRAM]
    # Where the site has DAGMan run condor_submit anyway, its DAGs may rely on how that differs.
    if is_ours and host.config.get(DIRECT_SETTING, "").lower() == "true":
        # Without -file, a name such as rate=0.1/node.sub would be taken for a macro.
        arguments = parse_arguments([*words, *["-file"] * ("=" in file), file, *_NO_FILE_CHECKS])
        arguments.first_statement_only = True
        arguments.options.pop("allow-crlf-script")  # the user has not allowed it, so our check still warns
    # The real binary still gets these words, so a node that no rule charges inherits as ever.
    for word in environment.pop(DAG_GIVEN, "").split():
        name, _, value = word.partition("=")
        if (name, value) in arguments.macros:
            arguments.macros.remove((name, value))
            arguments.hidden.append(word)
    return arguments
