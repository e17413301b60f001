// CUPTI's numbers for the calls of the runtime and driver APIs.
#pragma once

#include <array>
#include <atomic>
#include <span>

#include "libraries/interface/tracing.h"

namespace margay::libraries::cupti {

/// By id. The runtime's end in the version that they came with, as in cudaFree_v3020.
std::span<const char* const> callNames(TracedApi api);
/// That of an exported name, or 0.
u32 idOfCall(std::string_view name);

/// A set of calls, which any thread may read while another changes it.
class CallSet {
 public:
  bool has(TracedApi api, u32 id) const { return members_[indexOf(api, id)]; }
  /// Throws Error if there is no such call.
  void set(TracedApi api, u32 id, bool member);
  void setAll(TracedApi api, bool member);
  bool any(TracedApi api) const;

 private:
  static constexpr size_t kMostIds = 1024;
  static size_t indexOf(TracedApi api, u32 id) {
    return (api == TracedApi::Driver ? kMostIds : 0) + id;
  }

  std::array<std::atomic<bool>, 2 * kMostIds> members_{};
};

}  // namespace margay::libraries::cupti
