#!/usr/bin/env python3
"""Holds check_imports.py to small made-up workspaces."""

import tempfile
import unittest
from pathlib import Path

from check_imports import faults

SOUND = {
    "Cargo.toml": '[package]\nname = "top"\n[lib]\npath = "commands/lib.rs"\n'
    '[workspace]\nmembers = ["part"]',
    "commands/lib.rs": '#[path = "../desk/mod.rs"] mod desk; mod run;\n'
    '#[path = "../newsroom/mod.rs"] mod newsroom;',
    "commands/run.rs": "",
    "desk/mod.rs": "",
    "newsroom/mod.rs": "",
    "part/Cargo.toml": '[package]\nname = "part"',
    "part/src/lib.rs": "mod a; mod b; mod c; pub use a::A; pub struct Shared;",
    "part/src/a.rs": "use crate::b::B;",
    "part/src/b/mod.rs": "mod x; mod y; use self::x::X; use super::{Shared, c::{self, C}};",
    "part/src/b/x.rs": "use super::{B, y::Y};",
    "part/src/b/y.rs": "",
    "part/src/c.rs": """// crate::a::A
        const NOT_CODE: (char, &str, &str) = ('"', "use crate::a;", r#"" crate::a::A"#);
        #[cfg(test)] mod tests { use crate::a::A; }""",
}


def faults_with(name: str, addition: str) -> str:
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder).resolve()
        for path, text in (SOUND | {name: f"{SOUND[name]}\n{addition}"}).items():
            (root / path).parent.mkdir(parents=True, exist_ok=True)
            (root / path).write_text(text)
        return "\n".join(faults(root))


class Imports(unittest.TestCase):
    def test_imports_may_point_one_way(self) -> None:
        self.assertEqual(faults_with("commands/run.rs", "use crate::{desk, newsroom};"), "")
        self.assertEqual(faults_with("desk/mod.rs", "use crate::newsroom::Finding;"), "")

    def test_a_circle_is_named_however_it_is_closed(self) -> None:
        for way in ["use crate::a::*;", "use super::A as Z;", "fn f() { crate::a::f::<u8>() }"]:
            found = faults_with("part/src/c.rs", way)
            self.assertIn("part::a -> part::b -> part::c -> part::a", found)
            self.assertIn("part/src/c.rs names", found)

    def test_a_circle_is_found_at_any_level(self) -> None:
        self.assertIn("part::b::x -> part::b::y", faults_with("part/src/b/y.rs", "use super::X;"))
        self.assertIn("part::b -> part::a", faults_with("part/src/b/y.rs", "use crate::a;"))

    def test_a_layer_may_not_name_one_above_it(self) -> None:
        for layer, path, above in [
            ("newsroom", "desk", "desk"),
            ("newsroom", "run", "commands"),
            ("desk", "run", "commands"),
        ]:
            found = faults_with(f"{layer}/mod.rs", f"use crate::{path}::Thing;")
            self.assertIn(f"{layer}/ may not import {above}/", found)


if __name__ == "__main__":
    unittest.main()
