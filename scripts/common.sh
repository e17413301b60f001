# What the scripts share. Source it; it moves to the project's root.
# shellcheck shell=bash
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."
export CUDA_CACHE_PATH=$PWD/build/cache # Tests leave the user's own alone.

build_packages=(
  g++ cmake ninja-build libboost-context-dev libtbb-dev libxbyak-dev libfmt-dev liblz4-dev
  libzstd-dev libedit-dev libdw-dev libcli11-dev nlohmann-json3-dev libzydis-dev
  libopenblas64-openmp-dev liblapacke-dev libgfortran-12-dev libeigen3-dev gemmi-dev librandom123-dev
  librocrand-dev libnng-dev libcereal-dev libxxhash-dev
)
test_packages=(python3 libgtest-dev libgmock-dev libbenchmark-dev valgrind iproute2)

# NVIDIA's own wheels of nvcc and what it needs.
toolkit_wheels=(
  nvidia-cuda-nvcc==13.0.88 nvidia-cuda-crt==13.0.88 nvidia-nvvm==13.0.88
  nvidia-cuda-runtime==13.0.96 nvidia-cuda-cccl==13.0.85 nvidia-nvjitlink==13.0.88
)

# Installs those of the Debian packages that are missing.
install_packages() {
  local package missing=() as_root=()
  if ! command -v dpkg-query >/dev/null; then
    echo "This is not Debian or Ubuntu. Assuming that the equivalents of these are here: $*" >&2
    return
  fi
  for package; do
    if [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) != installed ]]; then
      missing+=("$package")
    fi
  done
  ((${#missing[@]})) || return 0
  ((EUID == 0)) || as_root=(sudo)
  echo "Installing ${missing[*]}"
  "${as_root[@]}" apt-get update -q
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -qy --no-install-recommends "${missing[@]}"
}

# install_wheels FOLDER REQUIREMENT...: into that folder alone, unless they are there already.
install_wheels() {
  local folder=$1
  shift
  [[ $(cat "$folder/requirements" 2>/dev/null) != "$*" ]] || return 0
  install_packages python3-pip ca-certificates
  echo "Installing $* into $folder"
  python3 -m pip install --quiet --root-user-action=ignore --upgrade --target "$folder" "$@"
  echo "$*" >"$folder/requirements"
}

# Puts an nvcc on PATH: the machine's own, or else one fetched into build/toolkit.
provide_nvcc() {
  PATH=$PATH:/usr/local/cuda/bin
  command -v nvcc >/dev/null && return
  install_wheels build/wheels "${toolkit_wheels[@]}"
  ln -sfn wheels/nvidia/cu13 build/toolkit
  # The wheels lack two names that nvcc and the linker look for.
  ln -sfn lib build/toolkit/lib64
  ln -sf libcudart.so.13 build/toolkit/lib/libcudart.so
  PATH=$PWD/build/toolkit/bin:$PATH
}

# Installs what is missing and configures build/, with any CMake options given.
configure() {
  local generator=()
  install_packages "${build_packages[@]}" "${test_packages[@]}"
  provide_nvcc
  [[ -e build/CMakeCache.txt ]] || generator=(-G Ninja)
  cmake -S . -B build "${generator[@]}" "$@"
}

# Builds the targets named, or all.
build() {
  cmake --build build --parallel "$(nproc)" --target "${@:-all}"
}

# Builds what is installed, and no more, in build-release/. Arguments go to CMake.
build_release() {
  install_packages "${build_packages[@]}"
  cmake -S . -B build-release -G Ninja -DMARGAY_TESTS=OFF -DMARGAY_BENCH=OFF "$@"
  cmake --build build-release --parallel "$(nproc)" --target margay margay_api
}
