"""The oldest Visual Studio that the project's own Windows jobs use."""

import re
from typing import NamedTuple

from ci_tools.config.cross import RELEASES
from ci_tools.source.context import Context

_WORKFLOWS = ".github/workflows/"
_OTHER_SERVICES = ("appveyor.yml", ".appveyor.yml", ".travis.yml", "azure-pipelines.yml", ".circleci/config.yml")
_COMMENT = re.compile(r"(?m)(?:^|\s)#.*")
_MARK = r"""(?xi)
    \b vs [-_ ]? (?:{years}) \b
  | visual [ ] studio [ ] (?: \d\d [ ] )? (?:{years}) \b
  | (?<![\w@/]) (?:{toolsets}) \b (?!\.)     # and not the version of an action or a package
  | \b {runner} \b
"""
_MARKS = {
    2017: _MARK.format(years="2015|2017", toolsets="v140|v141", runner="windows-2016"),
    2019: _MARK.format(years="2019", toolsets="v142", runner="windows-2019"),
}


class Release(NamedTuple):
    year: int
    source: str = ""  # the file that names it

    @property
    def traits(self) -> set[str]:
        return {f"before-{year}" for year in RELEASES if self.year < year}

    def __str__(self) -> str:
        return f"Visual Studio {self.year}" + (f", which `{self.source}` names" if self.source else "")


def oldest_release(context: Context) -> Release:
    """A project that has moved its Windows jobs to GitHub Actions often keeps the files of its earlier service."""
    if chosen := context.config.cross.visual_studio:
        return Release(chosen)
    tree = context.tree
    texts = {path: tree.text(path) for path in tree.files((".yml", ".yaml")) if path.startswith(_WORKFLOWS)}
    if not any("windows-" in text for text in texts.values()):
        texts = {path: tree.text(path) for path in _OTHER_SERVICES if path in tree}
    for year, mark in _MARKS.items():
        for path, text in texts.items():
            if re.search(mark, _COMMENT.sub("", text)):
                return Release(year, path)
    return Release(max(RELEASES))
