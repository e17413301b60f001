// The source lines of a cubin's code, from its DWARF line table.
#pragma once

#include "emulator/binary/cubin.h"

namespace margay::cubin {

class LineTable {
 public:
  struct Line {
    u32 file = ir::kNone;  ///< Index into `files`.
    u32 number = 0;
    u32 call = ir::kNone;  ///< For `callsAround`.
  };

  /// Empty for code built with neither -lineinfo nor -G. Throws CodeError.
  explicit LineTable(const Cubin& cubin);

  const std::vector<std::string>& files() const { return files_; }
  /// Has no file if the place has no line.
  Line find(Location place) const;
  /// The calls that the compiler inlined to reach a line, innermost first.
  std::vector<ir::SourceLine> callsAround(const Line& line) const;

 private:
  class Program;

  std::vector<std::string> files_;
  std::map<Location, Line> rows_;  ///< Each holds until the next.
  std::vector<Line> sequence_;     ///< The rows as they came. Each `call` is an earlier one.
};

}  // namespace margay::cubin
