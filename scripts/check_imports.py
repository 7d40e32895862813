#!/usr/bin/env python3
"""Fails if sibling modules of a crate import each other, directly or in a circle, or if a folder of
the root package imports one that is built on it.

Example: python3 scripts/check_imports.py [CHECKOUT]

A name that a parent re-exports counts for the module that defines it. Test code is left out.
"""

import re
import sys
import tomllib
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from graphlib import CycleError, TopologicalSorter
from itertools import chain, pairwise
from pathlib import Path

# Each may import only those before it.
LAYERS = ["newsroom", "desk", "commands"]

TOKEN = re.compile(
    r"""(?P<comment> //[^\n]* | /\*.*?\*/ )
    | b?r(?P<hashes>\#*)".*?"(?P=hashes) | "(?:\\.|[^"\\])*" | '(?:\\.[^']*|[^'\\])'
    | \#\[cfg\(test\)\] | \#\[path\b | (?:\w+::)+[{*] | \w+(?:::\w+)* | \S""",
    re.VERBOSE | re.DOTALL,
)


@dataclass
class Module:
    name: str
    file: Path
    parent: "Module | None" = None
    children: dict[str, "Module"] = field(default_factory=dict)
    # The names that `use` brings in, each with its path.
    imports: dict[str, str] = field(default_factory=dict)
    paths: list[str] = field(default_factory=list)

    def lineage(self) -> list["Module"]:
        return [*self.parent.lineage(), self] if self.parent else [self]

    def descendants(self) -> Iterator["Module"]:
        yield self
        for child in self.children.values():
            yield from child.descendants()

    def resolve(self, path: str) -> "Module | None":
        """The module that `path` names, or that defines it. None for another crate's."""
        module: Module | None = self
        for place, name in enumerate(path.split("::")):
            if module is None:
                break
            known = {"crate": self.lineage()[0], "self": module, "super": module.parent}
            known |= module.children
            if name in known:
                module = known[name]
            elif module.imports.get(name, name).split("::")[0] != name:
                module = module.resolve(module.imports[name])
            else:
                return module if place else None
        return module


def tokens_of(file: Path) -> Iterator[str]:
    found = TOKEN.finditer(file.read_text(encoding="utf-8"))
    return (token[0] for token in found if not token["comment"])


def skip_item(tokens: Iterator[str]) -> None:
    depth = 0
    for token in tokens:
        depth += token.endswith(("{", "[", "(")) + (token == "#[path") - (token in ("}", "]", ")"))
        if depth == 0 and token in (";", "}"):
            return


def read_use(module: Module, tokens: Iterator[str]) -> None:
    prefixes, path = [""], ""
    for token in tokens:
        if token == ";":
            return
        if token.endswith("{"):
            prefixes.append(prefixes[-1] + token[:-1])
        elif token == "}":
            prefixes.pop()
        elif token == "as":
            module.imports[next(tokens)] = path
        elif token != ",":
            path = (prefixes[-1] + token).removesuffix("::self")
            module.imports[path.split("::")[-1]] = path
            module.paths.append(path)


def read_module(module: Module, folder: Path, tokens: Iterator[str]) -> Module:
    """Reads to the end of the file or of an inline module. The children's files are in `folder`."""
    depth, named_file = 0, None
    for token in tokens:
        depth += token.endswith("{") - (token == "}")
        if depth < 0:
            break
        if token == "#[cfg(test)]":
            skip_item(tokens)
            named_file = None
        elif token == "#[path":
            _, name = next(tokens), next(tokens)
            named_file = (module.file.parent / name.strip('"')).resolve()
        elif token == "use" and (first := next(tokens)) != "<":
            read_use(module, chain([first], tokens))
        elif token == "mod":
            name = next(tokens)
            child = module.children[name] = Module(f"{module.name}::{name}", module.file, module)
            body = tokens
            if next(tokens) == ";":
                flat = folder / f"{name}.rs"
                child.file = named_file or (flat if flat.exists() else folder / name / "mod.rs")
                body = tokens_of(child.file)
            read_module(child, named_file.parent if named_file else folder / name, body)
            named_file = None
        elif "::" in token:
            # Serde's attributes give paths as strings.
            module.paths.append(token.strip('"'))
    return module


def crates(root: Path) -> Iterator[Module]:
    workspace = tomllib.loads((root / "Cargo.toml").read_text())["workspace"]
    for folder in [root, *(root / member for member in workspace["members"])]:
        manifest = tomllib.loads((folder / "Cargo.toml").read_text())
        file = folder / manifest.get("lib", {}).get("path", "src/lib.rs")
        yield read_module(Module(manifest["package"]["name"], file), file.parent, tokens_of(file))


def circles(edges: dict[str, dict[str, str]]) -> Iterator[str]:
    """`edges` has, for each module and each sibling that it imports, one such import in words."""
    while True:
        try:
            TopologicalSorter(edges).prepare()
            return
        except CycleError as error:
            circle = error.args[1][::-1]
        steps = [edges[one][other] for one, other in pairwise(circle)]
        yield "\n    ".join([f"A circle: {' -> '.join(circle)}", *steps])
        del edges[circle[0]][circle[1]]


def faults(root: Path) -> list[str]:
    found = []
    edges: dict[str, dict[str, str]] = defaultdict(dict)
    for module in (module for crate in crates(root) for module in crate.descendants()):
        file = module.file.relative_to(root)
        for path in dict.fromkeys(module.paths):
            target = module.resolve(path)
            if target is None:
                continue
            for ours, theirs in zip(module.lineage(), target.lineage(), strict=False):
                if ours is not theirs:
                    edges[ours.name].setdefault(theirs.name, f"{file} names {path}")
                    break
            folder, other = file.parts[0], target.file.relative_to(root).parts[0]
            if folder in LAYERS and other in LAYERS[LAYERS.index(folder) + 1 :]:
                found.append(f"{folder}/ may not import {other}/: {file} names {path}")
    return [*found, *circles(edges)]


if __name__ == "__main__":
    checkout = Path(sys.argv[1] if len(sys.argv) > 1 else ".").resolve()
    sys.exit("\n".join(faults(checkout)) or None)
