// What lets part of a launch run again: the old contents of memory, and the results of services.
#pragma once

#include <map>
#include <set>
#include <unordered_map>
#include <vector>

#include "emulator/machine/launch.h"
#include "runtime/plugin/plugin.h"

namespace margay::tools::debug {

/// The bytes of global memory that have been overwritten since some trace position.
class Journal {
 public:
  /// Call it before they are.
  void save(const machine::Region& region, DevicePtr address, u32 size);
  void undo() const;
  size_t bytes() const { return lines_.size() * sizeof(Line); }

 private:
  static constexpr u32 kLineBytes = 64;
  struct Line {
    u64 saved = 0;  ///< A bit for each byte, so that undoing leaves the host's own writes alone.
    std::array<std::byte, kLineBytes> old;
  };

  std::unordered_map<std::byte*, Line> lines_;
  std::set<std::shared_ptr<const void>> owners_;
};

/// Gives a thread that runs again the results that it got before, so that it neither prints nor
/// allocates twice.
class ServiceLog final : public runtime::Plugin {
 public:
  /// The most memory that `restoreRegions` can put back.
  static constexpr u64 kMaxCopiedBytes = u64{1} << 30;

  ServiceLog() : Plugin(false) {}

  void regionFound(const machine::Region& region) override;
  u64 call(machine::Environment& device, ir::Service service, std::span<const u64> arguments,
           machine::Caller& caller) override;

  /// Threads will now start afresh.
  void rewind() { ++pass_; }
  /// Forgets the calls that have been rewound, since the threads may now make others.
  void forgetFuture();

  /// Compiled code reports no accesses. So while it runs, each region is copied at its first use.
  void copyRegions(bool on);
  /// Returns false if they were too large.
  bool restoreRegions();

 private:
  struct Call {
    u64 result = 0;
    std::exception_ptr fault;
    std::vector<std::pair<DevicePtr, std::vector<std::byte>>> writes;
  };
  struct Calls {
    std::vector<Call> made;
    size_t done = 0;
    u64 pass = 0;  ///< That which `done` is about.
  };
  class Recorder;

  std::map<std::array<u32, 6>, Calls> calls_;  ///< By block and thread.
  u64 pass_ = 0;
  bool copying_ = false;
  u64 copiedBytes_ = 0;
  std::map<DevicePtr, std::pair<machine::Region, std::vector<std::byte>>> copies_;
};

}  // namespace margay::tools::debug
