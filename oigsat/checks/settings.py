"""Lists and partial classes."""

from __future__ import annotations

import json
from typing import Any

from .graphs import Setting
from .rules import OPTIONS
from .shapes import names, positive, require


@OPTIONS.add("list_size")
def with_lists(setting: Setting, _labels: list[str], size: Any) -> None:
    setting.size = positive(size, "list_size")
    if setting.size > 1:
        setting.words = f", lists of {setting.size}"


@OPTIONS.add("undefined")
def with_mark(setting: Setting, labels: list[str], mark: Any) -> None:
    """The mark of undefined cells is no label."""
    names([mark], "undefined")
    setting.words += f", {json.dumps(mark)} undefined"
    if mark in labels:
        setting.mark = labels.index(mark)
        setting.labels.remove(setting.mark)
        require(setting.labels, "the class has no label but the undefined mark")
        setting.words += f", labels {json.dumps([labels[y] for y in setting.labels])}"
