#!/bin/bash
# Runs every linter, and fails if any of them did.
#
#   scripts/lint.sh       checks everything
#   scripts/lint.sh REV   has clang-tidy, the one slow linter, see only what has changed since REV
source "$(dirname "$0")/common.sh"

tracked() { git ls-files -- "$@"; }

# All sources, or those that changed since a commit and those that include a header which did.
sources_to_tidy() {
  local changed
  if [[ ${1:---all} == --all ]]; then
    tracked '*.cpp'
  else
    changed=$(git diff --name-only --diff-filter=d "$1" -- '*.cpp' '*.h' '*.inc') || return
    echo "$changed"
    git grep -lF "$changed" -- '*.cpp' || true
  fi
}

# Keeps the sources that CMake compiles, which leaves out those for nvcc.
compiled_only() {
  local file
  while read -r file; do
    if grep -qF "/$file\"" build/compile_commands.json; then echo "$file"; fi
  done
}

check_format() {
  tracked '*.cpp' '*.c' '*.h' '*.cu' '*.cuh' | xargs -d '\n' clang-format-14 --dry-run --Werror
}

check_layers() { scripts/check_layers.py; }

# clang-tidy gets a precompiled header of its own, and commands without what would not suit that.
check_cpp() {
  local common=(-O0 -fPIC -w -fno-caret-diagnostics)
  mkdir -p build/tidy
  sed -E -e 's/ -(include [^ ]*cmake_pch[^ ]*|Werror|fpch-preprocess|fopenmp|march=native|mavx2|mfma)//g' \
    -e 's/ [^ ]*-mtune-ctrl=[^ ]*//' -e 's/ -fsched[^ ]*//g' \
    build/compile_commands.json >build/tidy/compile_commands.json
  clang++-22 -std=c++20 -I. -DFMT_SHARED -fvisibility=hidden -fvisibility-inlines-hidden \
    -ffp-contract=off -fno-math-errno "${common[@]}" -fpch-instantiate-templates \
    -x c++-header cmake/standard.h -o build/tidy/standard.pch || return
  common+=(-include-pch "$PWD/build/tidy/standard.pch")
  sources_to_tidy "$@" | sort -u | compiled_only |
    xargs -r -d '\n' -n 1 -P "$(nproc)" \
      clang-tidy-22 --quiet -p build/tidy "${common[@]/#/--extra-arg=}"
}

check_python() {
  tracked '*.py' | xargs -d '\n' build/linters/bin/ruff check --quiet &&
    tracked '*.py' | xargs -d '\n' build/linters/bin/ruff format --check --quiet &&
    tracked '*.py' | PYTHONPATH=build/linters xargs -d '\n' python3 -m mypy --no-error-summary
}

check_shell() { tracked '*.sh' .ci/run | xargs -d '\n' shellcheck -x --source-path=scripts; }

# Debian has neither linter, so each runs only where it has been installed.
check_recipes() {
  { ! command -v actionlint >/dev/null || actionlint; } &&
    { ! command -v hadolint >/dev/null || hadolint Dockerfile; }
}

# From version 22, clang-tidy passes over system headers, which makes it several times as fast.
install_packages git clang-format-14 clang-22 clang-tidy-22 shellcheck
install_wheels build/linters ruff==0.17.8 mypy==2.5.0
[[ -e build/compile_commands.json ]] || configure -DMARGAY_WERROR=ON

failed=()
for check in format layers python shell recipes cpp; do
  echo "Checking $check"
  "check_$check" "$@" || failed+=("$check")
done
if ((${#failed[@]})); then
  echo "Failed checks: ${failed[*]}" >&2
  exit 1
fi
