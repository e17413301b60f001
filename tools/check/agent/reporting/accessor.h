// Who did something: a thread at an instruction, or the host at a call.
#pragma once

#include <array>

#include "emulator/ir/kernel.h"
#include "tools/check/agent/reporting/log.h"

namespace margay::tools::check {

class CheckedKernel;

/// The program's innermost return addresses, then zeros.
using HostCalls = std::array<std::uintptr_t, 4>;

/// Leaves the calls of the library that holds this address out of every HostCalls.
void hideLibraryAt(const void* address);
HostCalls currentHostCalls();

struct Accessor {
  const CheckedKernel* kernel = nullptr;  ///< Null for the host.
  ir::OriginId origin = ir::kNone;
  Dim3 thread, block;
  HostCalls calls{};

  Event did(std::string action, Event::Role role = Event::Role::Access) const;
  /// The same for all who act at one place.
  Log::Key key() const;

  /// The thread whose call of the driver this host thread is serving, or else the host.
  static Accessor current();
  static inline constinit thread_local const Accessor* served = nullptr;
};

}  // namespace margay::tools::check
