"""Keeps a user's text from cutting an item of an admin's list in two."""

from __future__ import annotations

from ..base import reasons
from ..base.errors import Unsure
from ..language.commands import columns_of, shown
from ..policy.placeholders import as_written

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from ..policy.model import Template


def separators_of(key: str) -> str:
    return ", \t" if "words" in columns_of(key) else ","


def users_parts(key: str, templates: list[Template]) -> list[str]:
    """The placeholders that put a user's text inside an item, as in `/site/{job.+Name}.conf`."""
    separators, parts = tuple(separators_of(key)), []
    for template in templates:
        texts = template[::2]
        texts[0], texts[-1] = "," + texts[0], texts[-1] + ","
        for before, name, after in zip(texts, template[1::2], texts[1:]):
            starts_an_item = before.endswith(separators) or before.rstrip().endswith(separators)
            ends_an_item = after.startswith(separators) or after.lstrip().startswith(separators)
            if name.startswith(("job.", "env.")) and not (starts_an_item and ends_an_item):
                parts.append(name)
    return parts


def check_items(key: str, templates: list[Template], value_of: Callable[[str], str]) -> None:
    """Raises Unsure."""
    for name in users_parts(key, templates):
        if any(separator in value_of(name) for separator in separators_of(key)):
            raise Unsure(reasons.INTO_AN_ITEM, placeholder=as_written(name), key=shown(key))
