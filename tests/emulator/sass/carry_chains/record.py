"""cubins.tar.xz: the cases for GPUs before sm_75, for which CUDA 13 cannot assemble them."""

import io
import tarfile
import tempfile
from pathlib import Path

from tests.emulator.sass.carry_chains.cases import module_ptx
from tests.recordings.recording import Recorder, Recording, checksums, output

ARCHIVE = Path(__file__).resolve().with_name("cubins.tar.xz")
PTX_NAME = "carry_chains.ptx"
KEPT = {35: "11.8", 50: "12", 52: "12", 60: "12", 61: "12"}  # With the ptxas that assembles it.


def make(recorder: Recorder) -> str:
    with tempfile.TemporaryDirectory() as folder:
        ptx = Path(folder) / PTX_NAME
        ptx.write_text(module_ptx())
        files = [ptx]
        for sm, release in KEPT.items():
            files.append(ptx.with_name(f"sm_{sm}.cubin"))
            output(recorder.tool("ptxas", release), f"-arch=sm_{sm}", ptx, "-o", files[-1])
        with tarfile.open(ARCHIVE, "w:xz") as archive:
            for file in files:
                member = tarfile.TarInfo(file.name)
                member.size = file.stat().st_size
                archive.addfile(member, io.BytesIO(file.read_bytes()))
    return checksums([ARCHIVE])


RECORDINGS = [Recording(ARCHIVE.with_name("cubins.origin"), module_ptx, make)]
