// How cuDNN's calls fail. Each failure leaves its reason for cudnnGetLastErrorString.
#pragma once

#include "libraries/common/calls.h"

namespace margay::libraries::cudnn {

inline constexpr Statuses kStatuses{1001, 4003, 2000, 3000, 5000, 4000};

/// Throws CUDNN_STATUS_BAD_PARAM. `rule` says what the arguments should have been.
[[noreturn]] void reject(std::string_view rule);
inline void demand(bool condition, std::string_view rule) {
  if (!condition) reject(rule);
}

/// As libraries::refuse.
[[noreturn]] void refuse(std::string_view feature);

void addStatusCalls(Calls& calls);

}  // namespace margay::libraries::cudnn
