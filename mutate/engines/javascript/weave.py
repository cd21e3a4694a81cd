"""Builds the mutant schemata: the project's source with all its mutants, each behind a switch."""

import json
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from ....core.project import Project
from ....core.source import Edit, Source
from ....languages.syntax import parse, syntax_errors
from ...mutant import Mutant
from .sites import SwitchSite, is_near_a_loop, site_of

# It is hoisted, so it can stand last and leave the file's own head alone. `__deadloadSwitch` is
# declared nowhere on purpose: a transform that checks types must refuse this file, since only the
# plain engine can tell which mutants it would refuse. A process or thread that has no switch
# leaves a file for each site that it runs.
_FOOTER = """
;var __deadloadHere;
function __deadload(site) {
  if (!__deadloadHere) {
    var seen = {};
    __deadloadHere = typeof __deadloadSwitch === "function" ? __deadloadSwitch : function (at) {
      if (!seen[at]) globalThis.process.getBuiltinModule("fs").writeFileSync(%s + at, "");
      seen[at] = true;
      return 0;
    };
  }
  return __deadloadHere(site);
}
"""
_AFTER_SHEBANG = re.compile(rb"\A(#![^\n]*\n)?(\s*/\*.*?\*/)?", re.DOTALL)


@dataclass(frozen=True, slots=True)
class Switch:
    """`__deadload(site)` gives `choice` to turn the mutant on, and 0 for the code as written."""

    site: int
    choice: int
    near_a_loop: bool


@dataclass(frozen=True)
class Weave:
    sources: list[Source] = field(default_factory=list)
    switches: dict[str, Switch] = field(default_factory=dict)
    """By mutant. One that cannot go behind a switch has none."""

    def files(self, outside: Path, is_compiled: Callable[[str], bool]) -> dict[str, bytes]:
        """`outside` is the folder for the sites that run out of the switch's reach.

        A file that a step of the suite compiles has its types checked for each mutant apart.
        """
        footer = (_FOOTER % json.dumps(f"{outside}/")).encode()
        files = {}
        for source in self.sources:
            data = source.data + footer
            if is_compiled(source.path):
                data = _AFTER_SHEBANG.sub(rb"\g<0>// @ts-nocheck\n", data)
            files[source.path] = replace(source, data=data).encode()
        return files


def weave(project: Project, mutants: Sequence[Mutant]) -> Weave:
    woven = Weave()
    by_file: dict[str, list[Mutant]] = defaultdict(list)
    for mutant in mutants:
        by_file[mutant.file].append(mutant)
    numbers: dict[tuple[str, SwitchSite], int] = {}
    for path, own in by_file.items():
        source = project.source(path)
        root = parse(source)
        choices: dict[SwitchSite, list[str]] = defaultdict(list)
        for mutant in own:
            site = site_of(root, mutant.edit)
            if site and (code := _choice(source, site, mutant.edit)) is not None:
                choices[site].append(code)
                number = numbers.setdefault((path, site), len(numbers))
                near = is_near_a_loop(root, mutant.edit)
                woven.switches[mutant.id] = Switch(number, len(choices[site]), near)
        switches = {site: _switch(site, numbers[path, site], choices[site]) for site in choices}
        woven.sources.append(source.edited(_insertions(switches)))
    return woven


def _choice(source: Source, site: SwitchSite, edit: Edit) -> str | None:
    """The mutated text of a site, unless it does not parse and would break the whole file."""
    code = (
        source.slice(site.start, edit.start) + edit.replacement + source.slice(edit.end, site.end)
    )
    code = f"{{{code}\n}}" if site.statement else f"({code}\n)"
    alone = Source(source.path, f"async function* f() {{ {code} }}".encode())
    return None if any(syntax_errors(parse(alone))) else code


def _switch(site: SwitchSite, number: int, choices: Sequence[str]) -> tuple[str, str]:
    """What goes before the site, and what after it."""
    call = f"__deadload({number})"
    tested = list(enumerate(choices[:-1], 1))
    if site.statement:
        others = "".join(f"if ({call} === {n}) {code} else " for n, code in tested)
        return f"if (!{call}) {{", f"\n}} else {others}{choices[-1]}"
    others = "".join(f"{call} === {n} ? {code} : " for n, code in tested)
    return f"(!{call} ? (", f"\n) : {others}{choices[-1]})"


def _insertions(switches: Mapping[SwitchSite, tuple[str, str]]) -> Iterator[Edit]:
    """Where sites meet at one offset, the inner ones close first and open last."""
    closing: dict[int, str] = defaultdict(str)
    opening: dict[int, str] = defaultdict(str)
    for site in sorted(switches, key=lambda site: site.end - site.start):
        before, after = switches[site]
        if site.start == site.end:
            closing[site.end] += before + after
        else:
            opening[site.start] = before + opening[site.start]
            closing[site.end] += after
    return (Edit(at, at, closing[at] + opening[at]) for at in {*opening, *closing})
