// What a step did to the thread in focus.
#pragma once

#include "tools/debug/agent/commands/stop.h"

namespace margay::tools::debug {

class Changes {
 public:
  /// Notes the thread's registers.
  explicit Changes(Stop& stop);

  /// Call it at each trace position of the step.
  void noteWrites();
  /// Prints the instruction that it started from, if `ran`, and what is different now.
  void show(bool ran);

 private:
  Stop& stop_;
  const Thread thread_;
  const ir::OriginId start_;
  LaneMask lanes_ = 0;
  std::vector<std::pair<ir::RegId, Value>> registers_;
  std::vector<std::string> writes_;
};

}  // namespace margay::tools::debug
