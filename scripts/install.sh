#!/bin/bash
# scripts/install.sh PREFIX [CMAKE OPTION]...
# Installs the Debian packages that are missing, builds Margay and installs it under PREFIX.
prefix=$(realpath --canonicalize-missing -- "${1:?usage: scripts/install.sh PREFIX}") || exit
source "$(dirname "$0")/common.sh"

build_release "${@:2}"
cmake --install build-release --strip --prefix "$prefix"
