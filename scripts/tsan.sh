#!/bin/bash
# Runs eight host threads against a runtime built with ThreadSanitizer, in build-tsan/.
#
# The argument is each thread's number of rounds. The engines are left uninstrumented, since kernels
# may race by design.
source "$(dirname "$0")/common.sh"

install_packages "${build_packages[@]}"
provide_nvcc
cmake -S . -B build-tsan -G Ninja -DMARGAY_TSAN=ON -DMARGAY_TESTS=OFF -DMARGAY_BENCH=OFF
cmake --build build-tsan --parallel "$(nproc)" --target margay_libraries
stand_ins=$PWD/build-tsan/lib/margay
nvcc -std=c++20 -g -Xcompiler=-fsanitize=thread -I. -cudart=none tests/cuda_shim/cudart/programs/threads.cpp \
  -L"$stand_ins" -l:libcuda.so.1 -o build-tsan/threads
export TSAN_OPTIONS=suppressions=$PWD/scripts/tsan.supp
failures=$(LD_LIBRARY_PATH=$stand_ins MARGAY_DEVICES=2 setarch -R build-tsan/threads "${1:-100}")
[[ -z $failures ]] || { echo "$failures" >&2 && exit 1; }
