// What commands share while a launch is stopped, and those commands that leave it stopped.
#pragma once

#include <fmt/core.h>

#include "tools/debug/agent/replay/thread_view.h"
#include "tools/source/source_files.h"

namespace margay::tools::debug {

struct Stop {
  const DebuggedKernel& kernel() const { return replay.kernel(); }
  ThreadView view() const { return {replay, focus, lexicalScope}; }
  /// The thread in another lane of the warp in focus.
  ThreadView lane(u32 number) const {
    return {replay, {focus.block, focus.warp() * kWarpSize + number}};
  }
  /// That of the thread in focus. Throws CommandError if it has exited.
  ir::OriginId pc() const;
  /// The one that is chosen. Throws likewise.
  Frame frame() const;
  void select(u32 number);

  template <class... Values>
  void print(fmt::format_string<Values...> format, Values&&... values) {
    text += fmt::format(format, std::forward<Values>(values)...);
  }

  Replay& replay;
  SourceFiles sources;
  Thread focus;
  u32 frameNumber = 0;
  LexicalScope lexicalScope;  ///< That frame's, unless it is the innermost.
  std::string text;           ///< For the next reply.
  // Where `list` goes on.
  std::string listedFile;
  u32 listedLine = 0;
};

/// Each throws CommandError.
struct Inspection {
  std::string_view name;
  void (*run)(Stop& stop, std::string_view arguments);
};

std::span<const Inspection> codeInspections();
std::span<const Inspection> dataInspections();
std::span<const Inspection> frameInspections();
std::span<const Inspection> threadInspections();

/// `scale(float*) at scale.cu:12`
std::string placeText(const SourceFrame& frame);
/// Its address and its text.
std::string instructionText(const DebuggedKernel& kernel, ir::OriginId origin);
/// Prints its source line, if it has one.
void showSourceLine(Stop& stop, const Frame& frame);
/// Prints instructions of the frame's function, from the one at a position.
void showInstructions(Stop& stop, u64 position, u64 count);
/// As the command of that name.
void print(Stop& stop, std::string_view arguments);
/// An integer in decimal and in hexadecimal; anything else as Value::text has it.
std::string registerText(const Value& value);

}  // namespace margay::tools::debug
