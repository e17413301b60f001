// The source lines of a cubin's code, from its DWARF line table.
#pragma once

#include "emulator/binary/cubin.h"

namespace margay::cubin {

class LineTable {
 public:
  struct Line {
    u32 file = ir::kNone;  ///< Index into `files`.
    u32 number = 0;
    u32 call = ir::kNone;  ///< Index into `calls`, if it is in an inlined function.
  };
  /// It comes after any call that it is in.
  struct Call {
    Line site;
    u64 name = 0;  ///< Of the callee, as an offset in .debug_str.
  };

  /// Empty for code built with neither -lineinfo nor -G. Throws CodeError.
  explicit LineTable(const Cubin& cubin);

  const std::vector<std::string>& files() const { return files_; }
  /// Has no file if the place has no line.
  Line find(Location place) const;
  const std::map<Location, Line>& rows() const { return rows_; }
  const std::vector<Call>& calls() const { return calls_; }
  /// The calls that the compiler inlined to reach a line, innermost first.
  std::vector<ir::SourceLine> callsAround(const Line& line) const;
  /// The index in `files` of one of those of the unit at an offset, or ir::kNone.
  u32 fileOf(u64 unit, u64 number) const;

 private:
  class Program;

  std::vector<std::string> files_;
  std::map<Location, Line> rows_;  ///< Each holds until the next.
  std::vector<Call> calls_;
  std::map<u64, std::pair<size_t, size_t>> unitFiles_;  ///< The first, and how many.
};

}  // namespace margay::cubin
