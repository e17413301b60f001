// The part of DebuggedKernel that finds where breakpoints stop.
#include <algorithm>
#include <filesystem>
#include <set>

#include "emulator/base/symbol_name.h"
#include "tools/debug/agent/replay/debugged_kernel.h"

namespace margay::tools::debug {
namespace {

bool namesFile(std::string_view name, std::string_view path) {
  const std::string wanted = std::filesystem::path(name).lexically_normal();
  const std::string known = std::filesystem::path(path).lexically_normal();
  return known == wanted || known.ends_with('/' + wanted) || wanted.ends_with('/' + known);
}

/// A test of a path or of a function's name, which is slow, and is asked of few.
template <class Test>
std::function<bool(std::string_view)> remembering(Test test) {
  return [test, known = std::map<std::string_view, bool>()](std::string_view text) mutable {
    const auto [entry, fresh] = known.try_emplace(text);
    if (fresh) entry->second = !text.empty() && test(text);
    return entry->second;
  };
}

}  // namespace

std::vector<BreakLocation> DebuggedKernel::locate(const Breakpoint& point) const {
  if (point.kind == Breakpoint::Kind::Line) return locateLine(point.name, point.position);
  if (point.kind == Breakpoint::Kind::Function) return locateFunction(point.name);
  const auto named = remembering([&](std::string_view function) {
    return point.name.empty() || namesKernel(point.name, function);
  });
  std::vector<BreakLocation> found;
  for (ir::OriginId id = 0; id < originCount(); ++id) {
    if (siteOf[id] != ir::kNone && origin(id).position == point.position && named(functionOf(id)))
      found.push_back({id});
  }
  return found;
}

/// With -G, a function first puts its parameters where it is said to keep them. That code has the
/// line of its heading, and lies outside every block.
ir::OriginId DebuggedKernel::afterPrologue(ir::OriginId entry) const {
  if (!source.info().hasVariables) return entry;
  const u32 scope = source.info().scopeAt(source.addressOf(entry));
  ir::OriginId pastMoves = ir::kNone;
  for (ir::OriginId id = entry; id < originCount() && instanceOf(id) == instanceOf(entry); ++id) {
    if (siteOf[id] == ir::kNone) continue;
    if (origin(id).line != origin(entry).line ||
        source.info().scopeAt(source.addressOf(id)) != scope)
      return id;
    if (origin(id).kind != ir::InstructionKind::Move && pastMoves == ir::kNone) pastMoves = id;
  }
  return pastMoves != ir::kNone ? pastMoves : entry;
}

/// No name stands for the kernel's very first instruction.
std::vector<BreakLocation> DebuggedKernel::locateFunction(const std::string& name) const {
  if (name.empty()) return {{firstFrom(0)}};
  const auto named =
      remembering([&](std::string_view function) { return namesKernel(name, function); });
  std::vector<BreakLocation> found = firstReached(
      [&](const SourceFrame& frame) { return frame.isInlined() && named(frame.function); }, false);
  for (ir::OriginId id = 0; id < originCount(); ++id) {
    if (siteOf[id] == ir::kNone || !isEntry(id) || !named(functionOf(id))) continue;
    const ir::OriginId first = afterPrologue(id);
    found.push_back({first, static_cast<u32>(source.framesAt(first).size() - 1)});
  }
  return found;
}

/// A line with no code stands for the next that has some, if a function spans them both.
u32 DebuggedKernel::nearestLine(const std::function<bool(std::string_view)>& isFile,
                                u32 line) const {
  std::map<std::string_view, u32> starts;  // By function.
  u32 nearest = ir::kNone;
  for (const ir::OriginId id : sites) {
    for (const SourceFrame& frame : source.framesAt(id)) {
      if (!isFile(frame.file)) continue;
      if (frame.line == line) return line;
      if (starts.try_emplace(frame.function, frame.line).first->second < line && line < frame.line)
        nearest = std::min(nearest, frame.line);
    }
  }
  return nearest;
}

std::vector<BreakLocation> DebuggedKernel::locateLine(const std::string& file, u32 line) const {
  const auto isFile = remembering([&](std::string_view path) { return namesFile(file, path); });
  line = nearestLine(isFile, line);
  return firstReached(
      [&](const SourceFrame& frame) { return frame.line == line && isFile(frame.file); }, true);
}

/// The instructions of a line or of an inlined function are scattered. Those count that a thread
/// can reach without passing another since its function began, or with `eachTurn` since its turn of
/// a loop did.
std::vector<BreakLocation> DebuggedKernel::firstReached(
    const std::function<bool(const SourceFrame&)>& wanted, bool eachTurn) const {
  using Copies = std::set<std::pair<Instance, u32>>;
  std::vector<std::optional<Copies>> passed(ir.blocks.size());
  for (const ir::Loop& loop : ir.loops) {
    if (eachTurn) passed[loop.header].emplace();
  }
  std::vector<BreakLocation> found;
  for (ir::BlockId block = 0; block < ir.blocks.size(); ++block) {
    Copies seen = passed[block].value_or(Copies{});
    for (const ir::Inst& inst : ir.blocks[block].insts) {
      const ir::OriginId id = started(inst);
      if (id == ir::kNone) continue;
      const std::vector<SourceFrame> frames = source.framesAt(id);
      const auto frame = std::find_if(frames.rbegin(), frames.rend(), wanted);
      if (frame != frames.rend() && seen.emplace(instanceOf(id), frame->copy).second)
        found.push_back({id, static_cast<u32>(frames.rend() - frame - 1)});
    }
    for (const ir::BlockId target : ir.blocks[block].end.successors()) {
      if (!passed[target]) passed[target] = seen;
      std::erase_if(*passed[target], [&](const auto& other) { return !seen.contains(other); });
    }
  }
  return found;
}

}  // namespace margay::tools::debug
