#include "finders/nvidia_libraries.h"

#include <array>
#include <atomic>
#include <cstdio>
#include <string_view>

#include "libraries/interface/library.h"

namespace margay::finders {
namespace {

struct Library {
  std::string_view filePrefix;
  const char* title;  ///< Null for a compiler, which only asks for a cache and does without.
};

constexpr auto kLibraries = std::to_array<Library>({
    {"libcublasmp", "cuBLASMp"},
    {"libcudnn_", "a sub-library of cuDNN"},
    {"libcudss", "cuDSS"},
    {"libcufftw", "cuFFTW"},
    {"libcufile", "cuFile"},
    {"libcusolverMg", "cuSOLVERMg"},
    {"libcusparseLt", "cuSPARSELt"},
    {"libcutensor", "cuTENSOR"},
    {"libnpp", "NPP"},
    {"libnvinfer", "TensorRT"},
    {"libnvjpeg", "nvJPEG"},
    // Margay takes the place of these in CUDA 12 and 13.
    {"libcublas.", "this version of cuBLAS"},
    {"libcublasLt.", "this version of cuBLASLt"},
    {"libcudnn.", "this version of cuDNN"},
    {"libcufft.", "this version of cuFFT"},
    {"libcurand.", "this version of cuRAND"},
    {"libcusolver.", "this version of cuSOLVER"},
    {"libcusparse.", "this version of cuSPARSE"},
    {"libcupti.", "this version of CUPTI"},
    {"libnccl.", "this version of NCCL"},
    {"libnvJitLink", nullptr},
    {"libnvrtc", nullptr},
    {"libnvvm", nullptr},
});

constinit std::array<std::atomic_flag, kLibraries.size()> reported{};

const Library* findLibrary(std::string_view path) {
  path.remove_prefix(path.rfind('/') + 1);
  for (const Library& library : kLibraries) {
    if (path.starts_with(library.filePrefix)) return &library;
  }
  return nullptr;
}

}  // namespace

bool isNvidiaLibrary(const char* objectName) { return findLibrary(objectName) != nullptr; }

const char* unsupportedLibrary(std::string_view objectName) {
  const Library* library = findLibrary(objectName);
  return library != nullptr && libraries::cudaMajorOfFile(objectName) == 0 ? library->title
                                                                           : nullptr;
}

const char* unsupportedLibraryOf(std::string_view function) {
  for (const Library& library : kLibraries) {
    if (function.starts_with(library.filePrefix.substr(3))) return library.title;
  }
  return nullptr;
}

bool reportNvidiaLibrary(const char* objectName) {
  const Library* library = findLibrary(objectName);
  if (library == nullptr) return false;
  const auto index = static_cast<size_t>(library - kLibraries.data());
  if (library->title != nullptr && !reported[index].test_and_set()) {
    std::fprintf(stderr,
                 "margay: %s is not supported, so its calls will fail (%s)\n"
                 "  It needs the private interfaces of NVIDIA's driver. Use a build of the "
                 "program without it.\n",
                 library->title, objectName);
  }
  return true;
}

}  // namespace margay::finders
