// Turns the host's return addresses into functions and lines, with addr2line where there is one.
#pragma once

#include <map>

#include "tools/check/finding.h"

namespace margay::tools::check {

class HostLines {
 public:
  /// Gives an event of the host's its function, and its lines or else its position.
  void resolve(Event& event);

 private:
  struct Frame {
    std::string function;  ///< Mangled; empty if it is unknown.
    SourcePlace place;     ///< Its line is 0 if it is unknown.
  };

  const std::vector<Frame>& framesAt(const HostFrame& call);

  std::map<std::pair<std::string, u64>, std::vector<Frame>> known_;
};

}  // namespace margay::tools::check
