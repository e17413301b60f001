#!/bin/bash
# Runs the tests of the engines, the runtime, the shim and the tools against a build with
# AddressSanitizer and UndefinedBehaviorSanitizer, in build-asan/. Arguments go to CTest.
source "$(dirname "$0")/common.sh"

install_packages "${build_packages[@]}" "${test_packages[@]}"
provide_nvcc
# The CUDA programs are the same as for the ordinary build.
mkdir -p build/tests/built build-asan/tests
ln -sfn ../../build/tests/built build-asan/tests/built
cmake -S . -B build-asan -G Ninja -DMARGAY_ASAN=ON -DMARGAY_BENCH=OFF
cmake --build build-asan --parallel "$(nproc)"

# A sanitizer's library must be the first that a program loads.
MARGAY_TEST_PRELOAD=$(g++ -print-file-name=libasan.so)
export MARGAY_TEST_PRELOAD UBSAN_OPTIONS=print_stacktrace=1
ctest --test-dir build-asan --parallel "$(nproc)" --output-on-failure --no-tests=error "$@"
