// Puts an entry point where CUPTI can see its calls.
#pragma once

#include <algorithm>
#include <array>
#include <cstring>

#include "cuda_shim/libraries/tracing.h"
#include "runtime/base/status.h"

namespace margay::shim {

template <size_t kSize>
struct CallName {
  constexpr CallName(const char (&name)[kSize]) noexcept { std::copy_n(name, kSize, text); }

  /// Null for the calls that nvcc makes, but for its launch, which passes for the public one.
  constexpr const char* traced() const {
    const std::string_view name = text;
    if (name.starts_with("__cudaLaunchKernel")) return text + 2;
    return name.starts_with("__") ? nullptr : text;
  }

  char text[kSize]{};
};

/// There is one of these for each signature, not for each call.
template <class Result, class... Args>
[[gnu::noinline]] Result traceCall(libraries::Tracer& tracer, libraries::TracedApi api,
                                   const char* name, Result (*entry)(Args...) noexcept,
                                   Args... args) noexcept {
  alignas(std::max_align_t) std::array<std::byte, (8 + ... + (alignof(Args) + sizeof(Args)))>
      packed{};
  [[maybe_unused]] size_t end = 0;
  ((end = alignUp(end, alignof(Args)) + sizeof(Args),
    std::memcpy(&packed[end - sizeof(Args)], &args, sizeof(Args))),
   ...);
  libraries::TracedCall call{api, name, packed.data()};
  tracer.callBegins(call);
  Result result = entry(args...);
  call.result = &result;
  if constexpr (std::is_same_v<Result, runtime::Status>) call.status = static_cast<u32>(result);
  tracer.callEnds(call);
  return result;
}

template <libraries::TracedApi, CallName, auto Entry>
struct Traced {
  static constexpr auto call = Entry;
};

template <libraries::TracedApi kApi, CallName kName, class Result, class... Args,
          Result (*Entry)(Args...) noexcept>
requires(kName.traced() != nullptr) struct Traced<kApi, kName, Entry> {
  static Result call(Args... args) noexcept {
    libraries::Tracer* tracer = callTracer.load(std::memory_order_acquire);
    if (tracer == nullptr) return Entry(args...);
    constexpr const char* kText = kName.traced();
    return traceCall<Result, Args...>(*tracer, kApi, kText, Entry, args...);
  }
};

}  // namespace margay::shim
