#include "emulator/machine/schedule/warp_places.h"

#include <algorithm>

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

WarpPlace runningPlace(const Warp& warp, const Strand& strand) {
  using enum WarpPlace::State;
  const ir::Kernel& kernel = warp.block->cluster->kernel->whole();
  const bool loops = strand.loop != ir::kNone;
  return {
      strand.state != Strand::State::Ready ? Waits
      : loops                              ? Loops
                                           : Runs,
      warp.block->id,
      warp.index,
      warp.index,
      loops && strand.active != 0 ? strand.active : strand.lanes,
      CodePlace::of(kernel, loops ? placeOf(kernel, kernel.loops[strand.loop]) : strand.origin)};
}

bool isAlike(const WarpPlace& a, const WarpPlace& b) {
  return a.state == b.state && a.lanes == b.lanes && a.code == b.code;
}

}  // namespace

Waiter waitingPlaces(const Cluster& cluster) {
  const ir::Kernel& kernel = cluster.kernel->whole();
  Waiter waiter{demangle(kernel.name)};
  for (const Block& block : cluster.blocks) {
    for (const Warp& warp : block.warps) {
      for (const Strand& strand : warp.strands) {
        const bool spins = strand.state == Strand::State::Ready;
        const ir::OriginId origin =
            spins ? ir::pollOf(kernel, kernel.loops[strand.loop]) : strand.step->inst->origin;
        waiter.warps.push_back({spins ? WarpPlace::State::Spins : WarpPlace::State::Waits, block.id,
                                warp.index, warp.index, strand.lanes,
                                CodePlace::of(kernel, origin)});
      }
    }
  }
  return waiter;
}

Waiter runningPlaces(const Cluster& cluster) {
  Waiter waiter{demangle(cluster.kernel->name)};
  for (const Block& block : cluster.blocks) {
    size_t previous = waiter.warps.size();  // Where the last warp's places begin.
    for (const Warp& warp : block.warps) {
      std::vector<WarpPlace> own;
      own.reserve(warp.strands.size());
      for (const Strand& strand : warp.strands) own.push_back(runningPlace(warp, strand));
      const std::span neighbours = std::span(waiter.warps).subspan(previous);
      if (std::ranges::equal(own, neighbours, isAlike)) {
        for (WarpPlace& place : neighbours) place.lastWarp = warp.index;
        continue;
      }
      previous = waiter.warps.size();
      waiter.warps.insert(waiter.warps.end(), own.begin(), own.end());
    }
  }
  return waiter;
}

Waiter startingPlace(const ir::Kernel& kernel, Dim3 block) {
  const CodePlace first = CodePlace::of(kernel, firstIn(kernel, 0, kernel.blocks.size() - 1));
  return {demangle(kernel.name),
          {{.state = WarpPlace::State::Unstarted, .block = block, .code = first}}};
}

}  // namespace margay::machine
