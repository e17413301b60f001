// Folds repeats of a finding, and passes the rest to the command at once, so a crash loses none.
#pragma once

#include <array>
#include <functional>
#include <map>
#include <mutex>

#include "tools/check/finding.h"

namespace margay::tools::check {

/// Any thread may call it.
class Log {
 public:
  static constexpr size_t kMaxFindings = 10'000;

  /// Findings of one kind with the same key are repeats. It is mostly of the places' addresses.
  using Key = std::array<std::uintptr_t, 2>;

  explicit Log(std::string folder) : folder_(std::move(folder)) {}

  /// Calls `describe` only the first time.
  void add(Kind kind, Key key, u64 count, const std::function<void(Finding&)>& describe);
  /// Says that something went unchecked, once for each text.
  void addIncomplete(const std::string& why);
  /// Passes on the counts of repeats.
  void flush();

 private:
  struct Folded {
    u32 number;
    u64 unsent = 0;
  };

  void send(Message message);

  const std::string folder_;
  std::string path_;
  std::recursive_mutex mutex_;
  std::map<std::pair<Kind, Key>, Folded> known_;
  std::vector<Folded*> repeated_;
};

inline Log::Key keyOf(const void* first, const void* second = nullptr) {
  return {reinterpret_cast<std::uintptr_t>(first), reinterpret_cast<std::uintptr_t>(second)};
}

}  // namespace margay::tools::check
