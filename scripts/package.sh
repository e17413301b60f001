#!/bin/bash
# Installs what is missing, and makes the .deb and the tarball in build-release/. Arguments go to
# CMake.
source "$(dirname "$0")/common.sh"

install_packages dpkg-dev file
build_release "$@"
cpack --config build-release/CPackConfig.cmake -B build-release
