// What a program has said about the pages of a managed allocation. They never move, so the advice
// is kept only to be read back.
#pragma once

#include <functional>
#include <map>
#include <mutex>

#include "emulator/base/scalars.h"

namespace margay::runtime {

/// Laid out and numbered as in both APIs.
struct Location {
  enum class Type : int { None, Device, Host, HostNuma, HostNumaCurrent };

  Type type = Type::None;
  int id = 0;

  bool operator==(const Location&) const = default;
};

/// Any thread may call any member. Ranges are widened to whole pages.
class Advice {
 public:
  struct State {
    bool readMostly = false;
    Location preferred, lastPrefetch;
    u32 accessors = 0;  ///< The host in bit 0, and then each device.

    bool operator==(const State&) const = default;
  };

  void change(DevicePtr address, u64 size, const std::function<void(State&)>& how);
  /// What all the pages have in common.
  State common(DevicePtr address, u64 size) const;

 private:
  mutable std::mutex mutex_;
  std::map<DevicePtr, State> runs_{{0, {}}};  ///< Each lasts until the next.
};

}  // namespace margay::runtime
