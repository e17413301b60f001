// The breakpoints and watchpoints that apply to one launch, ready to test at each trace position.
#pragma once

#include "tools/debug/agent/replay/thread_view.h"

namespace margay::tools::debug {

struct Hit {
  u32 number = 0;
  Thread thread;
  bool watch = false;  ///< If so, the instruction that ran last caused it.
  std::string text;    ///< What changed, or what is wrong with the condition.
  u32 frame = 0;       ///< The one that the breakpoint is in.
};

/// Whether a kernel has to be interpreted for their sake. Sets Breakpoint::found.
bool anyApplies(Breakpoints& table, const DebuggedKernel& kernel);

class Triggers {
 public:
  Triggers(const Breakpoints& table, Replay& replay);

  /// Whether none can hit in a block that has yet to start.
  bool spent() const { return spent_; }
  /// Watchpoints compare with the last call's values, if that was for the trace position before.
  std::vector<Hit> check();

 private:
  struct Trigger {
    Breakpoint point;
    Expression condition, watched;
    bool oncePerLaunch = false;
    std::optional<Value> value;
  };

  std::optional<Hit> test(const Trigger& trigger, Thread thread, u32 frame) const;
  std::optional<Value> watchedValue(const Trigger& trigger) const;
  std::optional<Hit> checkWatch(Trigger& trigger, bool afresh) const;

  Replay& replay_;
  std::vector<Trigger> breaks_, watches_;
  /// To an index in `breaks_`, and a frame.
  std::unordered_multimap<ir::OriginId, std::pair<size_t, u32>> places_;
  u64 lastTime_ = 0;
  bool spent_ = true;
};

}  // namespace margay::tools::debug
