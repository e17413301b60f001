#include "jit/compiler.h"

#include <cstring>

#include "emulator/ir/passes/passes.h"
#include "emulator/machine/x86/host_features.h"
#include "jit/analysis/shaping_words.h"
#include "jit/inspect/printers.h"
#include "jit/inspect/verify.h"
#include "jit/lower/lowering.h"
#include "jit/passes/build_graph.h"
#include "jit/passes/guard_regions.h"
#include "jit/passes/ordering.h"
#include "jit/passes/serial_lanes.h"
#include "jit/passes/serial_loops.h"
#include "jit/run/runner.h"
#include "jit/x86/encoder.h"
#include "jit/x86/fuse.h"
#include "jit/x86/schedule.h"

namespace margay::jit {
namespace {

struct CompiledKernel final : machine::Executable {
  CompiledKernel(const ir::Kernel& source, const Geometry& geometry)
      : kernel(&source), native(geometry) {}
  std::unique_ptr<machine::Runner> makeRunner() const override {
    return jit::makeRunner(*kernel, native, nullptr);
  }

  /// Takes what a pass made of the kernel.
  void adopt(std::unique_ptr<ir::Kernel> result) {
    rewritten = std::move(result);
    kernel = rewritten.get();
  }

  const ir::Kernel* kernel;
  std::unique_ptr<ir::Kernel> rewritten;
  NativeCode native;
};

struct Analysed {
  Analysed(const ir::Kernel& kernel, const Assumptions& assumptions)
      : graph(buildGraph(kernel, assumptions)), shapes(graph) {}

  /// Whether every value that is uniform by construction is known to be.
  bool isThorough() const { return !graph.hasVariables && !shapes.gaveUp(); }

  Graph graph;
  Shapes shapes;
};

/// Whether a pass may rewrite the kernel, add a loop to it and prepare it again. In a deep nest
/// that would merge loops, and so change where lanes meet.
bool mayRewrite(const ir::Kernel& kernel) {
  std::vector<u32> depths;
  for (const ir::Loop& loop : kernel.loops) {
    depths.push_back(loop.parent == kNone ? 1 : depths[loop.parent] + 1);
    if (depths.back() >= ir::kFaithfulDepth) return false;
  }
  return true;
}

/// The kernel with serial code wherever that is faster; or null.
std::unique_ptr<ir::Kernel> withSerialCode(const Analysed& analysed) {
  if (!analysed.isThorough() || !mayRewrite(analysed.graph.kernel)) return nullptr;
  std::optional<ir::Kernel> result = serialiseLanes(analysed.graph, analysed.shapes);
  if (!result) result = addSerialLoops(analysed.graph, analysed.shapes);
  return result ? std::make_unique<ir::Kernel>(std::move(*result)) : nullptr;
}

}  // namespace

bool available() { return machine::hostHasAvx2(); }

Target hostTarget() { return machine::hostHasAvx512() ? Target::Avx512 : Target::Avx2; }

Compiled compile(const ir::Kernel& kernel, const Assumptions& assumptions,
                 const Inspection& inspection) {
  const Geometry geometry(assumptions.block, assumptions.target);
  const auto check = [&](const auto& form) {
    if (inspection.verifies) verify(form);
  };
  auto compiled = std::make_unique<CompiledKernel>(kernel, geometry);
  if (std::optional<ir::Kernel> joined =
          mayRewrite(kernel) ? joinGuardRegions(kernel) : std::nullopt)
    compiled->adopt(std::make_unique<ir::Kernel>(std::move(*joined)));
  std::optional<Analysed> analysed(std::in_place, *compiled->kernel, assumptions);
  // Whether serial code is right may rest on blocks that the first graph found unreachable.
  KnownWords reliedOn = analysed->graph.reliedOn;
  if (std::unique_ptr<ir::Kernel> serial = withSerialCode(*analysed)) {
    // Serial code is right only if the number of its lane is seen to be uniform.
    if (analysed.emplace(*serial, assumptions).isThorough()) {
      compiled->adopt(std::move(serial));
    } else {
      analysed.emplace(*compiled->kernel, assumptions);
    }
  }
  check(analysed->graph);
  orderByNeed(analysed->graph);
  check(analysed->graph);
  if (inspection.show) inspection.show(Stage::Ssa, print(analysed->graph, analysed->shapes));
  x86::Function function{.target = geometry.target};
  std::vector<std::string> slowOps =
      lower(analysed->graph, analysed->shapes, function, compiled->native);
  for (const auto pass :
       {x86::removeDeadCode, x86::fuse, x86::removeDeadCode, x86::scheduleSlices}) {
    check(function);
    pass(function);
  }
  check(function);
  if (inspection.show) inspection.show(Stage::LowLevel, print(function, compiled->native));
  Report report = x86::encode(function, compiled->native);
  report.slowOps = std::move(slowOps);
  report.shapingWords = findShapingWords(analysed->graph);
  reliedOn.merge(analysed->graph.reliedOn);
  report.reliedOn = std::move(reliedOn);
  const CompiledKernel& result = *compiled;
  return {std::move(compiled), std::move(report), result.kernel, &result.native};
}

u32 valueOf(LaunchWord word, const machine::Launch& launch) {
  const auto number = static_cast<u32>(word);
  if (number < kGridWords) return launch.grid[number];
  const std::span<const std::byte> bank = launch.banks[ir::kParamBank];
  const size_t offset = (number - kGridWords) * sizeof(u32);
  u32 value = 0;
  if (offset < bank.size())
    std::memcpy(&value, &bank[offset], std::min(sizeof value, bank.size() - offset));
  return value;
}

}  // namespace margay::jit
