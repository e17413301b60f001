// The table of breakpoints and watchpoints, and the commands that edit it. It exists before the
// program does, so it holds names and no code.
#pragma once

#include <vector>

#include "tools/debug/expression/expression.h"

namespace margay::tools::debug {

/// A thread, by the numbers of its block in the grid and of itself in the block.
struct Thread {
  u64 block = 0;
  u32 index = 0;

  u32 warp() const { return index / kWarpSize; }
  u32 lane() const { return index % kWarpSize; }
  bool operator==(const Thread&) const = default;
};

/// Where names are looked up from: an instruction, a scope around it, and how many calls it is in.
struct LexicalScope {
  u32 origin = ~u32{0}, scope = ~u32{0}, depth = 0;
};

struct Breakpoint {
  enum class Kind : u8 { Function, Line, Address, Watch };

  u32 number = 0;
  Kind kind = Kind::Function;
  std::string name;  ///< A function (none stands for any), a file, or what is watched.
  u32 position = 0;  ///< A line or an address.
  std::string condition;
  Thread thread;  ///< In whose scope a watchpoint is.
  LexicalScope lexicalScope;
  bool global = false;  ///< Whether a watchpoint is on global memory, and so in every scope.
  bool temporary = false;
  bool enabled = true;
  bool found = false;  ///< Whether a kernel that was launched has had the place.
  u64 hits = 0;
  u64 ignored = 0;  ///< The hits still to pass over.

  std::string title() const;
  std::string where() const;
  void fields(auto& visit) {
    visit(number, kind, name, position, condition, thread, lexicalScope, global, temporary, enabled,
          found, hits, ignored);
  }
};

/// An expression that is shown at each stop.
struct Display {
  u32 number = 0;
  std::string format;  ///< With its slash, if there is one.
  std::string expression;

  void fields(auto& visit) { visit(number, format, expression); }
};

/// What a location that leaves them out refers to.
struct Here {
  std::string file, function;
};

/// Members throw CommandError.
struct Breakpoints {
  /// Carries out a command by its full name, and returns its output. Nothing if it is another's.
  std::optional<std::string> execute(std::string_view command, std::string_view arguments,
                                     const Here& here);
  Breakpoint* find(u64 number);
  void remove(u32 number);
  void fields(auto& visit) { visit(all, lastNumber, displays, lastDisplay); }

  std::vector<Breakpoint> all;
  u32 lastNumber = 0;
  std::vector<Display> displays;
  u32 lastDisplay = 0;
};

/// Splits `WHAT if CONDITION`.
std::pair<std::string_view, std::string_view> splitCondition(std::string_view arguments);

}  // namespace margay::tools::debug
