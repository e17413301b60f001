// The program being debugged, as the prompt sees it.
#pragma once

#include <functional>
#include <list>

#include "tools/debug/channel.h"
#include "tools/process/tool_folder.h"

namespace margay::tools::debug {

/// Each process of the program connects when it loads its first kernel.
class Inferior {
 public:
  /// `program` runs in a child. Replies are printed, and update the table and the names.
  Inferior(std::function<int()> program, Breakpoints& breakpoints, std::vector<std::string>& names);
  ~Inferior();

  bool stopped() const { return stopped_ != nullptr; }
  /// Of the last run, if that ended by itself.
  std::optional<int> exitStatus() const { return exitStatus_; }

  // These two return when a kernel has stopped or the program has ended. They throw CommandError.
  void run();
  void ask(std::string_view command, std::string_view arguments);
  void kill();

 private:
  void wait();
  bool hasEnded();
  void pollAgents();
  bool hear(const Channel& agent);
  void handleInterrupts(u32& idlePolls);

  const std::function<int()> program_;
  Breakpoints& breakpoints_;
  std::vector<std::string>& names_;
  const ToolFolder folder_{kDebugFolderVariable};
  const Channel listener_ = Channel::listen(folder_.path());
  std::atomic<bool>& interrupt_ = interruptFlag(folder_.path());
  std::list<Channel> agents_;
  const Channel* stopped_ = nullptr;
  std::string error_;
  int process_ = 0;
  std::optional<int> exitStatus_;
};

}  // namespace margay::tools::debug
