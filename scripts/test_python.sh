#!/bin/bash
# Tests Python packages under Margay. It first installs them into build/python, unless
# MARGAY_TEST_PYTHON names an interpreter that has them. pytest gets the arguments.
#
#   scripts/test_python.sh [ARG]...         tests/python
#   scripts/test_python.sh --numba [ARG]... numba-cuda's own cudapy suite
source "$(dirname "$0")/common.sh"

python=${MARGAY_TEST_PYTHON:-build/python/bin/python}
if [[ -z ${MARGAY_TEST_PYTHON:-} ]]; then
  install_packages python3-venv python3-dev # Triton compiles a module to launch its kernels.
  [[ -x $python ]] || python3 -m venv build/python
  "$python" -m pip install --quiet --no-compile torch==2.11.0 cupy-cuda13x==14.2.0 \
    'numba-cuda[cu13]==0.30.4' cuda-python==13.5.1 cuda-core==1.3.1 \
    'cuda-toolkit[cccl,cudart,nvjitlink,nvrtc,nvvm]==13.0.*' \
    pytest pytest-xdist filecheck cffi ml_dtypes
fi

# shellcheck disable=SC2119
configure
build margay margay_libraries
export CUPY_CACHE_DIR=$PWD/build/cupy_cache TRITON_CACHE_DIR=$PWD/build/triton_cache
export PYTHONPATH=$PWD/tests/python:$PWD/python PYTHONPYCACHEPREFIX=$PWD/build/pycache
pytest=("$python" -m pytest -p no:cacheprovider)

if [[ ${1:-} == --numba ]]; then
  exec build/bin/margay run -- "${pytest[@]}" -p numba_fixture \
    -o consider_namespace_packages=true --import-mode=importlib \
    --pyargs numba.cuda.tests.cudapy "${@:2}"
fi
pytest+=(-p margay_cuda.pytest_plugin --margay -ra -n 2 tests/python "$@")
build/bin/margay run --timeout 120 -- "${pytest[@]}"
# torchrun takes most of the time, and tests nothing of an engine.
for engine in interp jit; do
  build/bin/margay run --timeout 120 --engine $engine -- "${pytest[@]}" \
    --ignore tests/python/test_torch_distributed.py
done
