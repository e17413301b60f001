#!/bin/bash
# Installs what is missing, builds everything and runs the tests. Arguments go to CMake.
source "$(dirname "$0")/common.sh"

configure "$@"
# For the tests of the profiler's reports, of the packages, and of several processes.
install_packages lcov chromium dpkg-dev file git libopenmpi-dev openmpi-bin python3-pytest-xdist \
  python3-venv
install_wheels build/numpy numpy==2.2.6 # For the tests of the libraries.
install_wheels build/wheel_tools scikit-build-core==1.2.1 auditwheel==6.8.2 patchelf==0.19.3.0
build all
# Each commit is tried on random kernels of its own, beside the fixed ones.
commit=$(git rev-parse --short=7 HEAD 2>/dev/null || echo 0)
export GTEST_RANDOM_SEED=${GTEST_RANDOM_SEED:-$((16#${commit:0:7}))}
trap 'python3 tests/support/list_skipped.py build/Testing/Temporary/LastTest.log' EXIT
ctest --test-dir build --parallel "$(nproc)" --output-on-failure --no-tests=error
