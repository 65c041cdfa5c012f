"""What the .gitignore files on the way to a folder leave out."""

import os
import re
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec

ALWAYS_IGNORED = ("node_modules", "__pycache__")


class Rules(NamedTuple):
    """Each .gitignore with its folder, the innermost first."""

    specs: tuple[tuple[str, "GitIgnoreSpec"], ...] = ()

    def entering(self, folder: str) -> "Rules":
        """These, and that folder's own. Raises OSError."""
        if not os.path.isfile(path := os.path.join(folder, ".gitignore")):
            return self
        from pathspec import GitIgnoreSpec

        def is_pattern(line: str) -> bool:
            """Git passes over a broken one too."""
            try:
                GitIgnoreSpec.from_lines([line])
            except (ValueError, re.error):
                return False
            return True

        with open(path, encoding="utf-8-sig", errors="replace") as file:
            spec = GitIgnoreSpec.from_lines(filter(is_pattern, file.read().splitlines()))
        return Rules(((folder, spec), *self.specs))

    def ignore(self, path: str, is_folder: bool) -> bool:
        """The innermost rule that speaks of it decides."""
        ending = "/" if is_folder else ""
        for base, spec in self.specs:
            verdict = spec.check_file(path[len(base) :].lstrip("/") + ending).include
            if verdict is not None:
                return verdict
        return os.path.basename(path) in ALWAYS_IGNORED
