"""The man pages, made from the manual's Markdown so that the two cannot differ."""

import gzip
import re
from collections.abc import Iterator
from pathlib import Path

PAGES = (
    ("condor-submit-shim", 1, "put a site's policy in front of condor_submit", ["commands", "auditing"]),
    ("condor-submit-shim-policy", 5, "the policy file of condor-submit-shim", ["policy", "rules", "tables"]),
)


def pages(docs: Path, version: str) -> dict[str, bytes]:
    """Each compressed page, by its path under the man directory."""
    result = {}
    for name, section, summary, sources in PAGES:
        head = [f'.TH {name.upper()} {section} "" "condor-submit-shim {version}"', ".nh", ".ad l"]
        head += [".SH NAME", f"{name} \\- {summary}", ".SH DESCRIPTION"]
        # A later page's title becomes a section's.
        markdown = "\n#".join((docs / f"{source}.md").read_text() for source in sources)
        text = "\n".join([*head, *_body(markdown), ""])
        result[f"man{section}/{name}.{section}.gz"] = gzip.compress(text.encode(), mtime=0)
    return result


def _body(markdown: str) -> Iterator[str]:
    for index, part in enumerate(re.split(r"(?m)^```\w*\n", markdown)):
        if index % 2:
            yield from (".IP", ".EX", *map(_escape, part.splitlines()), ".EE")
            continue
        for block in filter(None, map(str.strip, part.split("\n\n"))):
            if block.startswith("#"):
                marks, title = block.replace("`", "").split(" ", 1)
                yield from {"#": [], "##": [f".SH {title.upper()}"]}.get(marks, [f".SS {title}"])
            elif block.startswith("|"):
                headings, _, *rows = map(_cells, block.splitlines())
                for term, *cells in rows:
                    cells = [
                        f"{title.lower()}: {it.lower()}" if it in ("Yes", "No") else it
                        for title, it in zip(headings[1:], cells)
                    ]
                    yield from (".TP", _inline(term), _inline("; ".join(filter(None, cells))))
            elif block.startswith("- "):
                for item in re.split(r"(?m)^- ", block)[1:]:
                    yield from (".IP \\(bu 2", _inline(item))
            else:
                yield from (".PP", _inline(block))


def _cells(row: str) -> list[str]:
    return [it.strip().replace("\\|", "|") for it in re.split(r"(?<!\\)\|", row)[1:-1]]


def _escape(text: str) -> str:
    return "\\&" + text.replace("\\", "\\e").replace("-", "\\-").replace("'", "\\(aq")


def _inline(text: str) -> str:
    text = re.sub(r"\[([^]]+)\]\(([^)]+\.md[^)]*)\)", r"\1 (\2)", " ".join(text.split()))
    return re.sub(
        r"`([^`]+)`|\*\*([^*]+)\*\*", lambda found: f"\\fB{found[1] or found[2]}\\fR", _escape(text)
    )
