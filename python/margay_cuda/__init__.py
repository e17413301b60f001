"""Margay, which runs CUDA programs on a CPU. This package's folder is its installation prefix."""

from pathlib import Path

PREFIX = Path(__file__).parent
COMMAND = PREFIX / "bin" / "margay"
