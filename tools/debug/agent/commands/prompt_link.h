// What all the launches of a process share: the way to the prompt, and the breakpoints.
#pragma once

#include <mutex>

#include "tools/debug/channel.h"

namespace margay::tools::debug {

struct PromptLink {
  /// Connects, and waits for the breakpoints.
  explicit PromptLink(const std::string& folder);

  /// Sends a reply, with the table.
  void tell(Reply reply);
  /// The same, and waits for a command. If the prompt has gone, the process ends.
  Request ask(Reply reply);

  const Channel channel;
  std::atomic<bool>& interrupt;
  /// Guards the table and the channel. A stopped launch holds it, so no other starts or stops.
  std::recursive_mutex mutex;
  Breakpoints breakpoints;
};

}  // namespace margay::tools::debug
