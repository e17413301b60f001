"""Each command of the tutorial prints what the page shows."""

import re
import shutil

from tests.support.harness import MARGAY, ROOT, ProgramTest, run

STEP = re.compile(r"^\$ (.*)\n((?:(?!\$ |```).*\n)*)", re.MULTILINE)


def pattern_of(shown):
    lines = shown.splitlines(keepends=True)
    return "".join(r"(?:.*\n)*" if line == "...\n" else re.escape(line) for line in lines)


class Tutorial(ProgramTest):
    def test_the_page_is_true(self):
        folder = self.scratch().resolve()
        shutil.copy(ROOT / "samples" / "tutorial" / "product.cu", folder)
        steps = STEP.findall((ROOT / "docs" / "tutorial.md").read_text())
        self.assertGreater(len(steps), 10)
        for command, shown in steps:
            script = f'cd "$1" && PATH="$2:$PATH" && {command} 2>&1'
            printed = run(["sh", "-c", script, "sh", folder, MARGAY.parent]).stdout
            self.assertRegex(
                printed.replace(f"{folder}/", ""), rf"\A{pattern_of(shown)}\Z", command
            )
