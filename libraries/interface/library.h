// The libraries that Margay supplies, and their names.
#pragma once

#include <array>
#include <string_view>

#include "emulator/base/scalars.h"

namespace margay::libraries {

enum class Library : u8 { Cublas, CublasLt, Cufft, Curand, Cusolver, Cusparse, Cupti, Nccl, Cudnn };

struct LibraryFacts {
  const char* title;
  std::array<const char*, 2> sonames;  ///< In CUDA 12 and in CUDA 13.
  int notSupported;                    ///< The status of a call that is not implemented.
};

inline constexpr auto kLibraries = std::to_array<LibraryFacts>({
    {"cuBLAS", {"libcublas.so.12", "libcublas.so.13"}, 15},
    {"cuBLASLt", {"libcublasLt.so.12", "libcublasLt.so.13"}, 15},
    {"cuFFT", {"libcufft.so.11", "libcufft.so.12"}, 16},
    {"cuRAND", {"libcurand.so.10", "libcurand.so.10"}, 204},
    {"cuSOLVER", {"libcusolver.so.11", "libcusolver.so.12"}, 9},
    {"cuSPARSE", {"libcusparse.so.12", "libcusparse.so.12"}, 10},
    {"CUPTI", {"libcupti.so.12", "libcupti.so.13"}, 27},
    {"NCCL", {"libnccl.so.2", "libnccl.so.2"}, 5},
    {"cuDNN", {"libcudnn.so.9", "libcudnn.so.9"}, 3000},
});

constexpr const LibraryFacts& factsOf(Library library) {
  return kLibraries[static_cast<size_t>(library)];
}

/// The version of CUDA, 12 or 13, whose library a path names; or 0 if it is none of these. A name
/// that fits both is CUDA 13's.
constexpr int cudaMajorOfFile(std::string_view path) {
  path.remove_prefix(path.rfind('/') + 1);
  for (const LibraryFacts& library : kLibraries) {
    for (const int major : {13, 12}) {
      const std::string_view soname = library.sonames[static_cast<size_t>(major - 12)];
      const bool longer = path.starts_with(soname) && path.substr(soname.size()).starts_with('.');
      if (path == soname || longer || path == soname.substr(0, soname.rfind('.'))) return major;
    }
  }
  return 0;
}

}  // namespace margay::libraries
