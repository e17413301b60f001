// Turns the host's return addresses into functions and lines.
#pragma once

#include <map>
#include <memory>

#include "tools/check/finding.h"

struct Dwfl;
struct Dwfl_Module;

namespace margay::tools::check {

class HostLines {
 public:
  /// Gives an event of the host's its function, and its lines or else its position.
  void resolve(Event& event);

 private:
  struct Frame {
    std::string function;  ///< Mangled; empty if it is unknown.
    SourceLine place;      ///< Its line is 0 if it is unknown.
  };

  /// Null if the file cannot be read.
  Dwfl_Module* moduleOf(const std::string& path);
  /// One for each function that is inlined there, innermost first, and one for what holds them.
  std::vector<Frame> framesAt(const HostFrame& call);

  std::map<std::string, std::pair<std::shared_ptr<Dwfl>, Dwfl_Module*>> objects_;
};

}  // namespace margay::tools::check
