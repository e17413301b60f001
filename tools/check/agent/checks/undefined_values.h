// Follows undefined values through registers: those read from memory that nothing wrote, and those
// shuffled from a lane that took no part. Correct code makes both and throws them away, so one is
// reported, at its source, only once it is stored, decides a branch or forms an address.
#pragma once

#include "tools/check/agent/checks/launch_context.h"

namespace margay::tools::check {

class UndefinedValues {
 public:
  struct Source {
    const Site* site = nullptr;
    u64 address = 0;  ///< Or for a shuffle, the lane that it read.
    u32 lane = 0;
    ir::Space space = ir::Space::Generic;  ///< Generic for a shuffle.
  };

  explicit UndefinedValues(const LaunchContext& context) : context_(context) {}

  void start(const machine::Cluster& cluster);
  bool any() const { return total_ != 0; }

  // These three come before the op runs.
  void compute(const machine::WarpOp& op);
  void exchange(const machine::WarpOp& op, const Site& site);
  /// Reports the sources that are undefined, and makes the results defined.
  void consume(const machine::WarpOp& op, const Site& site) {
    if (any()) consumeTaints(op, site);
  }

  /// A lane's load has read these bytes that nothing wrote.
  void loaded(const machine::WarpOp& op, const Source& source, u32 missing);
  /// `user` is null if the read is a fault by itself.
  void report(const machine::Warp& warp, const Source& source, const Site* user, u32 lane,
              u64 count);

 private:
  struct Taint {
    LaneMask lanes = 0;
    /// Of those, the ones that may be only a struct's padding, unless they are computed with.
    LaneMask padding = 0;
    Source source;

    void add(const Taint& other, LaneMask where);
  };

  const Taint& taintOf(const machine::WarpOp& op, u32 source) const;
  void set(const machine::WarpOp& op, u32 result, LaneMask lanes, const Taint& taint);
  void consumeTaints(const machine::WarpOp& op, const Site& site);
  Taint shuffled(const machine::WarpOp& op, const Site& site) const;

  const LaunchContext& context_;
  std::vector<std::vector<Taint>> warps_;  ///< By register, once a warp has had any.
  u64 total_ = 0;                          ///< The registers that have some.
};

}  // namespace margay::tools::check
