#!/bin/bash
# The GitHub Action's step that installs the wheel INPUT_WHEEL, and puts its command on the PATH of
# later steps. It leaves the job's own Python as it is.
set -euo pipefail

folder=$RUNNER_TEMP/margay-wheel
python3 -m pip install --quiet --no-deps --upgrade --target "$folder" -- "$INPUT_WHEEL"
if [[ ! -x $folder/margay_cuda/bin/margay ]]; then
  printf "margay: the input 'wheel' is not a wheel of margay-cuda: %q\n" "$INPUT_WHEEL" >&2
  exit 2
fi
echo "$folder/margay_cuda/bin" >>"$GITHUB_PATH"
