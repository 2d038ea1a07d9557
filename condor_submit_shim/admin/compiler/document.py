"""A policy file as YAML nodes, which know their lines."""

from __future__ import annotations

import yaml

MAX_BYTES = 1 << 20
MAX_NODES = 200_000  # with every alias spelled out
MAX_DEPTH = 50


class Unreadable(Exception):
    def __init__(self, line: int, message: str) -> None:
        self.line = line
        self.message = message


def compose(content: bytes, max_bytes: int = MAX_BYTES, max_nodes: int = MAX_NODES) -> yaml.Node | None:
    if len(content) > max_bytes:
        raise Unreadable(
            1, f"the policy is larger than {MAX_BYTES >> 20} MiB; put a long table into a file of its own"
        )
    loader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
    try:
        _measure(content, loader, max_nodes)
        node: yaml.Node | None = yaml.compose(content, loader)
    except yaml.MarkedYAMLError as error:
        mark = error.problem_mark or error.context_mark
        line = mark.line + 1 if mark else 1
        problem = ", ".join(filter(None, [error.context, error.problem]))
        raise Unreadable(
            line, f"this is not valid YAML: {problem}; {_hint(content, line, problem)}"
        ) from None
    except yaml.reader.ReaderError as error:
        line = content[: error.position].count(b"\n") + 1
        raise Unreadable(line, f"this is not text ({error.reason}); save the file as UTF-8") from None
    return node


def _measure(content: bytes, loader: type[yaml.SafeLoader], max_nodes: int) -> None:
    """Count on the stream of events, before anything is built that could explode."""
    total = 0
    sizes: dict[str | None, int] = {}
    opened: list[tuple[str | None, int]] = []
    for event in yaml.parse(content, loader):
        line = event.start_mark.line + 1 if event.start_mark else 1
        if isinstance(event, yaml.AliasEvent):
            if any(anchor == event.anchor for anchor, _ in opened):
                raise Unreadable(line, f"the alias *{event.anchor} stands inside what it names")
            total += sizes.get(event.anchor, 1)
        elif isinstance(event, yaml.ScalarEvent):
            sizes[event.anchor] = 1 + len(event.value) // 100
            total += sizes[event.anchor]
        elif isinstance(event, yaml.CollectionStartEvent):
            opened.append((event.anchor, total))
            total += 1
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, before = opened.pop()
            sizes[anchor] = total - before
        if total > max_nodes:
            raise Unreadable(line, f"with its aliases this file has over {max_nodes} values; use fewer")
        if len(opened) > MAX_DEPTH:
            raise Unreadable(line, f"values are nested more than {MAX_DEPTH} deep; no policy needs that")


def _hint(content: bytes, line: int, problem: str) -> str:
    text = b"".join(content.splitlines()[line - 1 : line])
    if b"\t" in text[: len(text) - len(text.lstrip())]:
        return "indent with spaces, not tabs"
    if "\N{NO-BREAK SPACE}".encode() in content:
        number = content.partition("\N{NO-BREAK SPACE}".encode())[0].count(b"\n") + 1
        return f"line {number} has a no-break space, as web pages do; type a plain one"
    if text.startswith(b"```"):
        return "remove the Markdown fence"
    if "escape" in problem:
        return "put text with backslashes in single quotes"
    if "single document" in problem:
        return "remove the second `---`"
    return "check the indentation, and quote any value that begins with { [ * & ! or holds ': '"
