"""A careful user, who edits one job's lines to do what a rule says. The real binary then gives the right ad."""

import re

from condor_submit_shim.language.commands import canonical, command_for


def command_of(key):
    return command_for(canonical(key))


def same_value(key, other):
    one, two = command_of(key), command_of(other)
    return key == other or bool(one and two and two.name in (one.name, *one.rivals))


def _says_when_to_leave(key, lines):
    """Retries and on_exit_remove both do. Whether these lines have the one that `key` is not."""
    retries = {"max_retries", "retry_until", "success_exit_code"}
    given = {command.name for it, text in lines.items() if text and (command := command_of(it))}
    name = (command := command_of(key)) and command.name
    return (
        bool(given & retries) if name == "on_exit_remove" else name in retries and "on_exit_remove" in given
    )


def edited(lines, own, action, key, value):
    """`lines` are the job's so far, and `own` those that its user wrote."""
    theirs = [it for it in lines if same_value(key, it)]
    if action == "default" and theirs and any(same_value(key, it) and own[it] for it in own):
        return lines
    if action == "default" and _says_when_to_leave(key, own) and _says_when_to_leave(key, lines):
        return lines
    if action in ("set", "default"):  # a rule's +Attribute stands beside the command, and beats it
        replaced = [it for it in theirs if it == key or not key.startswith("+")]
        return {it: text for it, text in lines.items() if it not in replaced} | {key: value}
    others = {it: text for it, text in lines.items() if it not in theirs}
    if action == "unset":
        return others
    winner = max(theirs, key=lambda it: (it.startswith("+"), it == key), default=key)
    text = lines.get(winner, "").strip('"')
    if action == "rewrite":
        new = text and re.sub(value["from"], value["to"], text)
        return lines if new == text else lines | {winner: f'"{new}"' if lines[winner][0] == '"' else new}
    return others | _appended(key, lines.get(winner), value)


def _appended(key, text, value):
    if key == "arguments":
        return {key: '"' + " ".join([(text or "").strip('"'), *value]).strip() + '"'}
    if isinstance(value, dict):
        if not text and key in ("on_exit_remove", "require_gpus"):  # true already
            return {}
        if key == "retry_until" and text and text.isdigit():  # an exit code, and not a condition
            text = f"ExitCode =?= {text}"
        return {key: f"({text}) || ({value['or']})" if text else value["or"]}
    if (
        key in ("transfer_output_files", "transfer_checkpoint_files") and not text
    ):  # every new file comes back as it is
        return {}
    items = [item for item in re.split(r"[, ]+", (text or "").strip('"')) if item]
    return {key: text if set(value) <= set(items) else ",".join(dict.fromkeys([*items, *value]))}


def text_of(lines):
    return "".join(f"{key} = {text}\n" for key, text in lines.items())
