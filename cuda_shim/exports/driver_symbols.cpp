// Exports the functions that entry_points.inc lists, each behind the checks that it needs.
#include "cuda_shim/common/code/handles.h"
#include "cuda_shim/cudart/cuda11.h"
#include "cuda_shim/driver/contexts.h"

namespace margay::driver {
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

template <Needs, auto Function>
struct Entry;
template <Needs kNeeds, class... Args, Status (*Function)(Args...)>
struct Entry<kNeeds, Function> {
  static Status call(Args... args) noexcept {
    const cudart::DriverCall scope;
    const Status ready = checkNeeds((bringsContext(args) || ...) ? Needs::Init : kNeeds);
    return ready == Status::Success ? asResult(Function(args...)) : ready;
  }
};

/// Keeps a call that serves both to the handle of a function, or to that of a kernel.
template <bool kOfFunction, auto Function>
struct OnHandle;
template <bool kOfFunction, class... Args, Status (*Function)(Args...)>
struct OnHandle<kOfFunction, Function> {
  static Status call(Args... args) {
    const void* handle = std::get<const void*>(std::tuple(args...));
    const bool isFunction = cudart::ownerOfFunction(handle) != nullptr;
    return isFunction == kOfFunction ? Function(args...) : Status::InvalidResourceHandle;
  }
};
template <auto Function>
using OnFunction = OnHandle<true, Function>;
template <auto Function>
using OnKernel = OnHandle<false, Function>;

using cudart::CopyKind;
using cudart::Forms;
using cudart::NodeForms;
using cudart::PerThread;

}  // namespace

// A function's parameters cannot be deduced from another's, so each symbol is a jump through a
// pointer. It replaces the weak one that says that the call is not supported.
// NOLINTBEGIN(bugprone-macro-parentheses)
#define MARGAY_DRIVER_ENTRY(name, needs, ...)                                                  \
  extern "C" [[gnu::used]] const auto margay_##name = &Entry<Needs::needs, __VA_ARGS__>::call; \
  asm(".pushsection .text\n.globl " #name "\n.type " #name ", @function\n" #name               \
      ": jmp *margay_" #name "(%rip)\n.size " #name ", . - " #name "\n.popsection");
#define MARGAY_DRIVER_ENTRY_PTSZ(name, needs, ...) \
  MARGAY_DRIVER_ENTRY(name, needs, __VA_ARGS__)    \
  MARGAY_DRIVER_ENTRY(name##_ptsz, needs, PerThread<__VA_ARGS__>::call)
#define MARGAY_DRIVER_ENTRY_PTDS(name, needs, ...)           \
  MARGAY_DRIVER_ENTRY(name, needs, Forms<__VA_ARGS__>::sync) \
  MARGAY_DRIVER_ENTRY(name##_ptds, needs, Forms<__VA_ARGS__>::syncPerThread)
#include "cuda_shim/exports/driver_calls.inc"
// NOLINTEND(bugprone-macro-parentheses)

}  // namespace margay::driver
