#include "emulator/machine/schedule/report.h"

#include <fmt/core.h>

#include <cstdlib>

#include "emulator/base/symbol_name.h"
#include "emulator/machine/schedule/wait_loops.h"

namespace margay::machine {
namespace {

/// The first instruction in some blocks, or if any has a source line, the first of those.
ir::OriginId firstIn(const ir::Kernel& kernel, size_t first, size_t last) {
  std::vector<ir::OriginId> origins;
  for (size_t block = first; block <= last; ++block) {
    for (const ir::Inst& inst : kernel.blocks[block].insts) origins.push_back(inst.origin);
    origins.push_back(kernel.blocks[block].end.origin);
  }
  std::erase_if(origins, [&](ir::OriginId origin) { return origin >= kernel.origins.size(); });
  const auto placed = std::ranges::find_if(
      origins, [&](ir::OriginId origin) { return kernel.origins[origin].line != 0; });
  return placed != origins.end() ? *placed : origins.empty() ? ir::kNone : origins.front();
}

ir::OriginId placeOf(const ir::Kernel& kernel, const ir::Loop& loop) {
  const ir::OriginId poll = loop.polling != ir::Polling::No ? ir::pollOf(kernel, loop) : ir::kNone;
  return poll < kernel.origins.size() ? poll : firstIn(kernel, loop.header, loop.latch);
}

std::string describe(const ir::Kernel& kernel, ir::OriginId origin) {
  return fmt::format("{}: {}", sourcePlace(kernel, origin), instructionText(kernel, origin));
}

std::string runningPlace(const ir::Kernel& kernel, const Strand& strand) {
  const bool loops = strand.loop != ir::kNone;
  const char* verb = strand.state != Strand::State::Ready ? "waits" : loops ? "loops" : "runs";
  return fmt::format(
      "lanes {:#010x}, {}{}", loops && strand.active != 0 ? strand.active : strand.lanes, verb,
      describe(kernel, loops ? placeOf(kernel, kernel.loops[strand.loop]) : strand.origin));
}

}  // namespace

std::string toString(Dim3 coordinates) {
  return fmt::format("({},{},{})", coordinates.x, coordinates.y, coordinates.z);
}

std::string sourcePlace(const ir::Kernel& kernel, ir::OriginId origin) {
  if (origin >= kernel.origins.size() || kernel.origins[origin].file >= kernel.files.size())
    return "";
  return fmt::format(" at {}:{}", kernel.files[kernel.origins[origin].file],
                     kernel.origins[origin].line);
}

std::string instructionText(const ir::Kernel& kernel, ir::OriginId origin) {
  return origin < kernel.origins.size() ? kernel.origins[origin].text : "";
}

std::string waitingPlaces(const Cluster& cluster) {
  const ir::Kernel& kernel = *cluster.kernel;
  std::string text;
  for (const Block& block : cluster.blocks) {
    for (const Warp& warp : block.warps) {
      for (const Strand& strand : warp.strands) {
        const bool spins = strand.state == Strand::State::Ready;
        const ir::OriginId origin =
            spins ? ir::pollOf(kernel, kernel.loops[strand.loop]) : strand.step->inst->origin;
        text += fmt::format("\n  warp {} of block {}, lanes {:#010x}, {}{}", warp.index,
                            toString(block.id), strand.lanes, spins ? "spins" : "waits",
                            describe(kernel, origin));
      }
    }
  }
  return text;
}

std::string runningPlaces(const Cluster& cluster) {
  std::string text;
  for (const Block& block : cluster.blocks) {
    std::vector<std::vector<std::string>> places;
    for (const Warp& warp : block.warps) {
      places.emplace_back();
      for (const Strand& strand : warp.strands)
        places.back().push_back(runningPlace(*cluster.kernel, strand));
    }
    for (size_t first = 0, last = 0; first < places.size(); first = ++last) {
      while (last + 1 < places.size() && places[last + 1] == places[first]) ++last;
      const std::string warps = first == last ? fmt::format("warp {}", first)
                                              : fmt::format("each of warps {}-{}", first, last);
      for (const std::string& place : places[first])
        text += fmt::format("\n  {} of block {}, {}", warps, toString(block.id), place);
    }
  }
  return text;
}

std::string startingPlace(const ir::Kernel& kernel, Dim3 block) {
  return fmt::format("\n  every warp of block {} is about to start{}", toString(block),
                     describe(kernel, firstIn(kernel, 0, kernel.blocks.size() - 1)));
}

void WarpOp::fail(u32 lane, Fault::Kind kind, const std::string& what,
                  const std::string& detail) const {
  const ir::Kernel& kernel = *warp_.block->cluster->kernel;
  const ir::OriginId origin = step_.inst->origin;
  throw Fault(
      kind, fmt::format("{} in {}{}\n  thread {} of block {} {}\n  {}", what, demangle(kernel.name),
                        sourcePlace(kernel, origin), toString(threadId(warp_, lane)),
                        toString(warp_.block->id), detail, instructionText(kernel, origin)));
}

}  // namespace margay::machine
