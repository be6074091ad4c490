"""Expand `*.txt` and `~/notes`, which the shells of Windows leave to the program.

Typer would expand too much: it turns `report[1].pdf` into `report1.pdf` and `a$$b` into `a$b`,
even in an option's value. `*` and `?` are safe, because no file on Windows has them in its name.
"""

import glob
import os
from collections.abc import Collection, Sequence
from itertools import pairwise


def expand_wildcards(arguments: Sequence[str], valued_options: Collection[str]) -> list[str]:
    """Replace each pattern with the files that match it. An option's value is no pattern."""
    expanded = []
    for before, argument in pairwise(["", *arguments]):
        if argument.startswith(("~/", f"~{os.sep}")):
            argument = os.path.expanduser(argument)  # noqa: PTH111
        is_pattern = before not in valued_options and not {"*", "?"}.isdisjoint(argument)
        pattern = argument.replace("[", "[[]")
        matches = glob.glob(pattern, recursive=True) if is_pattern else []  # noqa: PTH207
        expanded += sorted(matches) or [argument]
    return expanded
