// Exports the functions that driver_calls.inc lists, each behind the checks that it needs.
#include <tuple>

#include "cuda_shim/common/code/handles.h"
#include "cuda_shim/common/logs.h"
#include "cuda_shim/driver/contexts.h"
#include "cuda_shim/exports/driver_lookup.h"
#include "cuda_shim/exports/traced_calls.h"

namespace margay::shim::driver {
namespace {

/// What a call needs before it can begin. A stream that is not a default one brings its context.
enum class Needs : u8 { Nothing, Init, Context };

[[gnu::noinline]] Status checkNeeds(Needs needs) {
  if (runtime::driverUnloaded()) return Status::CudartUnloading;
  if (needs == Needs::Nothing) return Status::Success;
  if (runtime::startedSystem() == nullptr) return Status::InitializationError;
  return needs == Needs::Context ? checkCurrentContext() : Status::Success;
}

template <class T>
constexpr bool bringsContext([[maybe_unused]] T argument) {
  if constexpr (std::is_same_v<T, StreamHandle>) return argument > StreamHandle::PerThread;
  return false;
}

template <Needs, auto Entry>
struct Checked;
template <Needs kNeeds, class... Args, Status (*Entry)(Args...) noexcept>
struct Checked<kNeeds, Entry> {
  static Status call(Args... args) noexcept {
    const Status ready = checkNeeds((bringsContext(args) || ...) ? Needs::Init : kNeeds);
    return ready == Status::Success ? Entry(args...) : ready;
  }
};

/// Keeps a call that serves both to the handle of a function, or to that of a kernel.
template <bool kOfFunction, auto Entry>
struct OnHandle;
template <bool kOfFunction, class... Args, Status (*Entry)(Args...) noexcept>
struct OnHandle<kOfFunction, Entry> {
  static Status call(Args... args) noexcept {
    const void* handle = std::get<const void*>(std::tuple(args...));
    const bool isFunction = ownerOfFunction(handle) != nullptr;
    return isFunction == kOfFunction ? Entry(args...) : Status::InvalidResourceHandle;
  }
};
template <auto Function>
using OnFunction = OnHandle<true, kEntryPoint<Api, Function>>;
template <auto Function>
using OnKernel = OnHandle<false, kEntryPoint<Api, Function>>;

}  // namespace

// A function's parameters cannot be deduced from another's, so each symbol is a jump through a
// pointer. It replaces the weak one that says that the call is not supported.
// NOLINTBEGIN(bugprone-macro-parentheses)
#define MARGAY_DRIVER_CALL(name, needs, ...)                                      \
  extern "C" [[gnu::used]] constinit const auto margay_##name =                   \
      +Traced<libraries::TracedApi::Driver, #name,                                \
              &Checked<Needs::needs, kEntryPoint<Api, __VA_ARGS__>>::call>::call; \
  asm(".pushsection .text\n.globl " #name "\n.type " #name ", @function\n" #name  \
      ": jmp *margay_" #name "(%rip)\n.size " #name ", . - " #name "\n.popsection");
#define MARGAY_DRIVER_CALL_PTSZ(name, needs, ...) \
  MARGAY_DRIVER_CALL(name, needs, __VA_ARGS__)    \
  MARGAY_DRIVER_CALL(name##_ptsz, needs, PerThread<__VA_ARGS__>::call)
#define MARGAY_DRIVER_CALL_PTDS(name, needs, ...)           \
  MARGAY_DRIVER_CALL(name, needs, Forms<__VA_ARGS__>::sync) \
  MARGAY_DRIVER_CALL(name##_ptds, needs, Forms<__VA_ARGS__>::syncPerThread)
#include "cuda_shim/exports/driver_calls.inc"
// NOLINTEND(bugprone-macro-parentheses)

}  // namespace margay::shim::driver
