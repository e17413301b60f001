#!/bin/bash
# Builds samples/cmake_project, which fetches this checkout's HEAD by its git URL, in a temporary
# folder, and runs its tests. That is a whole second build of Margay, so CI leaves it out.
# Arguments go to CMake.
source "$(dirname "$0")/common.sh"

install_packages "${build_packages[@]}" git
provide_nvcc
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
cp -r samples/cmake_project "$folder/project"
cmake -S "$folder/project" -B "$folder/build" -G Ninja -DCMAKE_DISABLE_FIND_PACKAGE_GTest=ON \
  "-DMARGAY_URL=file://$PWD" "-DMARGAY_TAG=$(git rev-parse HEAD)" "$@"
cmake --build "$folder/build" --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}"
ctest --test-dir "$folder/build" --parallel 2 --output-on-failure --no-tests=error
