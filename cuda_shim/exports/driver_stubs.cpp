// The driver's calls that are not implemented, which are exported so that programs load and are
// told what they cannot use. A runtime that was not redirected ends up here too.
#include <atomic>
#include <cstdio>
#include <cstring>

#include "cuda_shim/common/export.h"
#include "cuda_shim/redirect/redirect.h"
#include "finders/entry_sites.h"
#include "finders/nvidia_libraries.h"

namespace margay::shim {
namespace {

using finders::LoadedObject;

constexpr int kNotSupported = 801;

/// The object that was last reported as unreached. Its runtime tries many calls in a row.
constinit std::atomic<const void*> lastUnreached = nullptr;
/// The object that was last found to have no such runtime, which takes a search.
constinit std::atomic<const void*> lastCleared = nullptr;

/// Whether the caller is a runtime that was not redirected, which is then reported.
bool reportUnreached(const LoadedObject& caller) {
  const void* identity = caller.segments().data();
  if (lastUnreached == identity) return true;
  if (lastCleared == identity) return false;
  const char* advice = whyUnreached(caller);
  if (advice == nullptr) {
    lastCleared = identity;
    return false;
  }
  lastUnreached = identity;
  std::fprintf(stderr,
               "margay: could not reach the CUDA runtime in %s, so its calls will fail\n%s\n",
               caller.name(), advice);
  return true;
}

/// NVRTC asks for the private tables only for a cache, and does without.
bool hasStaticCompiler(const LoadedObject& caller) {
  static constinit std::atomic<const void*> last = nullptr;
  const void* identity = caller.segments().data();
  if (last != identity && finders::hasText(caller, "NVRTC_ERROR_COMPILATION")) last = identity;
  return last == identity;
}

[[gnu::noinline]] int refuse(const char* name, std::atomic_flag& reported,
                             const void* returnAddress, const void** firstArgument) {
  const bool isPrivate = std::strcmp(name, "cuGetExportTable") == 0;
  if (isPrivate && firstArgument != nullptr) *firstArgument = nullptr;
  if (probingRuntime() || finders::reportNvidiaLibrary(LoadedObject::nameAt(returnAddress)))
    return kNotSupported;
  const std::optional<LoadedObject> caller = LoadedObject::containing(returnAddress);
  if (caller && reportUnreached(*caller)) return kNotSupported;
  if (isPrivate && caller && !reported.test() && hasStaticCompiler(*caller)) return kNotSupported;
  if (!reported.test_and_set()) {
    std::fprintf(stderr,
                 "margay: %s, called by %s, is not supported; it returns CUDA_ERROR_NOT_SUPPORTED"
                 "%s\n",
                 name, LoadedObject::nameAt(returnAddress),
                 isPrivate ? finders::kAboutPrivateTables : "");
  }
  return kNotSupported;
}

}  // namespace

// Each is weak, and gives way to the symbol that driver_symbols.cpp defines.
#define MARGAY_DRIVER_NAME(name, since)                                 \
  MARGAY_EXPORT [[gnu::weak]] int name(const void** first) {            \
    static constinit std::atomic_flag reported;                         \
    return refuse(#name, reported, __builtin_return_address(0), first); \
  }
#include "cuda_shim/exports/driver_names.inc"
#undef MARGAY_DRIVER_NAME

}  // namespace margay::shim
