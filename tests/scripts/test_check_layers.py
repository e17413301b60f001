"""The lint of includes, on small trees of its own."""

import unittest
from pathlib import Path

from scripts.check_layers import faults


def faults_of(includes: dict[str, str]) -> list[str]:
    """Each file includes the headers named for it, and those exist."""
    files = {Path(header): "" for headers in includes.values() for header in headers.split()}
    for name, headers in includes.items():
        files[Path(name)] = "".join(f'#include "{header}"\n' for header in headers.split())
    return list(faults(files))


class Layers(unittest.TestCase):
    def test_includes_that_point_down_pass(self) -> None:
        tree = {"jit/a.h": "jit/run/b.h jit/c.h", "jit/run/b.h": "emulator/ir/c.h jit/ssa/d.h"}
        self.assertEqual(faults_of(tree), [])

    def test_a_top_folder_may_not_include_one_above_or_beside_it(self) -> None:
        for file, header in [("emulator/ir/a.h", "runtime/b.h"), ("embed/a.h", "tools/b.h")]:
            expected = f"{file} includes {header}, which is not below it"
            self.assertEqual(faults_of({file: header}), [expected])

    def test_a_cycle_through_subfolders_is_shown(self) -> None:
        tree = {"jit/a/deep/one.h": "jit/b/two.h", "jit/b/three.h": "jit/a/four.h"}
        (fault,) = faults_of(tree)
        for file, header in tree.items():
            self.assertIn(f"{file} includes {header}", fault)

    def test_a_folders_own_files_are_one_part(self) -> None:
        (fault,) = faults_of({"jit/top.h": "jit/a/one.h", "jit/a/one.h": "jit/bottom.h"})
        self.assertIn("cycle", fault)

    def test_x86_code_has_its_own_folders(self) -> None:
        code = "#include <immintrin.h>\n"
        self.assertEqual(list(faults({Path("emulator/machine/x86/a.h"): code})), [])
        (fault,) = faults({Path("emulator/ir/a.h"): code})
        self.assertIn("x86", fault)
