#!/bin/bash
# Installs what is missing, builds everything and runs the tests. Arguments go to CMake.
source "$(dirname "$0")/common.sh"

configure "$@"
# For the tests of the profiler's reports, of the packages, and of several processes.
install_packages lcov chromium dpkg-dev file git libopenmpi-dev openmpi-bin python3-pytest-xdist
build all
ctest --test-dir build --parallel "$(nproc)" --output-on-failure --no-tests=error
