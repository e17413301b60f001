// Has dlopen give a program Margay's libraries, however it names NVIDIA's.
#include <dlfcn.h>

#include <atomic>
#include <cerrno>
#include <cstdlib>
#include <cstring>

#include "libraries/interface/library.h"
#include "runtime/base/lasting_text.h"
#include "runtime/host/own_files.h"

namespace margay::shim {
namespace {

using Open = void* (*)(const char*, int);

/// What dlopen goes on to do.
struct Diversion {
  const char* path;
  Open open;
};

/// Where libc comes before this library, only Margay's own calls get here.
Open nextOpen() {
  void* next = dlsym(RTLD_NEXT, "dlopen");
  return reinterpret_cast<Open>(next != nullptr ? next : dlsym(RTLD_DEFAULT, "dlopen"));
}

/// The file that has the libraries of a version of CUDA.
const char* standInFor(int cudaMajor) {
  static constinit std::array<runtime::LastingText, 2> paths{};
  const char* name = cudaMajor == 12 ? "libmargay_cuda12.so" : "libmargay.so";
  return paths.at(static_cast<size_t>(cudaMajor - 12))
      .get([=] { return runtime::ownFile(name); })
      .c_str();
}

/// This empty library needs each of NVIDIA's sonames, and finds a link to libmargay.so for it. The
/// loader then knows libmargay.so by those names, and seeks no file for a plugin that needs one.
void claimSonames(Open open) {
  static constinit std::atomic<bool> claimed = false;
  if (claimed) return;
  // It looks beside the name by which it is opened, and a wheel's links are in another folder.
  const char* linked = std::getenv("MARGAY_SONAMES");
  open(linked != nullptr ? linked : runtime::ownFile("libmargay_sonames.so").c_str(), RTLD_LAZY);
  claimed = true;
}

}  // namespace

extern "C" Diversion margay_divert_dlopen(const char* path) noexcept {
  const int savedErrno = errno;
  const Open open = nextOpen();
  if (path != nullptr && std::strstr(path, "/libmargay_") == nullptr) {
    if (const int cudaMajor = libraries::cudaMajorOfFile(path)) {
      path = standInFor(cudaMajor);
    } else {
      claimSonames(open);
    }
  }
  errno = savedErrno;
  return {path, open};
}

}  // namespace margay::shim
