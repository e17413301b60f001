// The commands that move a stopped launch, forwards or back, and say where it has got to.
#pragma once

#include <functional>

#include "tools/debug/agent/commands/prompt_link.h"
#include "tools/debug/agent/commands/stop.h"
#include "tools/debug/agent/replay/triggers.h"

namespace margay::tools::debug {

/// Call members without the link's mutex, since a launch may give up its worker. They throw
/// CommandError; those that go forwards from a fault throw that.
class ExecutionControl {
 public:
  ExecutionControl(PromptLink& link, Stop& stop) : link_(link), stop_(stop), replay_(stop.replay) {}

  /// Returns false if there is no such command.
  bool execute(std::string_view command, std::string_view arguments);
  /// Runs freely, and not for longer than `steps`. With `mayLeave`, only while it needs watching.
  void proceed(bool mayLeave, u64 steps = ~u64{0});
  /// Whether the launch has ended, or the rest of it needs no debugger.
  bool left() const { return left_; }

 private:
  /// Which breakpoints can cut a command short.
  enum class StopsAt : u8 { All, FocusWarp };
  /// Once a step's thread is active: the frame to show, if it has gone far enough.
  using Goal = std::function<std::optional<u32>()>;

  Triggers arm();
  bool advance(Triggers& triggers, StopsAt stopsAt, const std::function<bool()>& arrived,
               bool mayLeave = false);
  bool confirm(const std::vector<Hit>& hits, StopsAt stopsAt);
  void announce(const Hit& hit);
  void reportFault();
  Goal goalOf(std::string_view command);
  bool enterInlined();
  bool step(Triggers& triggers, const Goal& goal);
  bool stepBack();
  void continueBack();
  void travelTo(Thread thread);
  void showPlace(bool withFunction);

  PromptLink& link_;
  Stop& stop_;
  Replay& replay_;
  bool left_ = false;
};

}  // namespace margay::tools::debug
