// Reads what the program's processes have found so far, and folds what they have in common.
#pragma once

#include <filesystem>
#include <functional>
#include <set>

#include "tools/check/front/host_lines.h"
#include "tools/check/front/outcome.h"
#include "tools/check/front/suppressions.h"

namespace margay::tools::check {

class Collector {
 public:
  Collector(std::string folder, const Suppressions& suppressions, Outcome& outcome)
      : folder_(std::move(folder)), suppressions_(suppressions), outcome_(outcome) {}

  /// Adds to the outcome, and calls `announce` for each finding that is new and not suppressed.
  /// `last` says that the program has ended.
  void collect(bool last, const std::function<void(const Reported&)>& announce);
  /// The findings that the processes of one folder have met since the last such call.
  std::vector<const Reported*> takeRecent(const std::filesystem::path& folder);

 private:
  struct Process {
    u64 offset = 0;
    std::map<u32, size_t> findings;  ///< From its numbers to the outcome's.
    std::map<u32, u64> early;        ///< Counts that came before their findings.
    std::set<size_t> counted, recent;
  };

  /// Returns whether the file ends where a message does.
  bool readOn(const std::string& path, Process& process);
  void take(Message message, Process& process);
  size_t fold(Finding finding);

  const std::string folder_;
  const Suppressions& suppressions_;
  Outcome& outcome_;
  HostLines hostLines_;
  std::map<std::string, Process> processes_;
  std::map<std::string, size_t> byPlace_;
};

}  // namespace margay::tools::check
