#!/bin/bash
# Installs what is missing, and makes the Python wheel in build-wheel/. Arguments go to pip.
source "$(dirname "$0")/common.sh"

install_packages "${build_packages[@]}" python3-pip ca-certificates
python3 -m pip wheel --wheel-dir build-wheel "$@" .
