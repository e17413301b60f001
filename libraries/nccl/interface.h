// Chooses the network interface to listen on.
#pragma once

#include <string>

namespace margay::libraries::nccl {

inline constexpr std::string_view kLoopback = "127.0.0.1";

/// Its address, as a URL has it. That is the loopback's unless NCCL_SOCKET_IFNAME names another.
/// Throws Breakdown.
std::string chooseHostAddress();

}  // namespace margay::libraries::nccl
