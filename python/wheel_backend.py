"""The wheel's build backend: scikit-build-core, then auditwheel to bundle the shared libraries.

pip runs both for a git URL too, so that no installation needs the packages that built it.
"""

import shutil
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

from scikit_build_core import build

Settings = dict[str, str | list[str]] | None

build_sdist = build.build_sdist
get_requires_for_build_sdist = build.get_requires_for_build_sdist
get_requires_for_build_wheel = build.get_requires_for_build_wheel


def own_libraries(wheel: Path) -> list[str]:
    """The names under which Margay's files need each other. Some of them are NVIDIA's."""
    with zipfile.ZipFile(wheel) as archive:
        links = archive.read("margay_cuda/lib/margay/links.txt").decode().split()
    return [*links, "libmargay++.so", "libtbb-mg.so"]


def build_wheel(
    wheel_directory: str, config_settings: Settings = None, metadata_directory: str | None = None
) -> str:
    with tempfile.TemporaryDirectory() as scratch:
        plain = Path(scratch, build.build_wheel(scratch, config_settings, metadata_directory))
        excluded = [f"--exclude={name}" for name in own_libraries(plain)]
        folder = Path(scratch, "repaired")
        repair = [sys.executable, "-m", "auditwheel", "repair", f"--wheel-dir={folder}"]
        subprocess.run([*repair, *excluded, plain], check=True)
        (repaired,) = folder.iterdir()
        shutil.move(repaired, Path(wheel_directory, repaired.name))
        return repaired.name
