#!/bin/bash
# Installs what is missing, builds Margay and runs a sample under it. Arguments go to CMake.
source "$(dirname "$0")/common.sh"

configure "$@"
build margay margay_api margay_samples
echo
echo '$ build/bin/margay run -- build/samples/vector_add'
build/bin/margay run -- build/samples/vector_add
