#include "jit/compiler.h"

#include <cpuid.h>

#include "emulator/machine/ops/rows.h"
#include "jit/lower/lowering.h"
#include "jit/passes/build_graph.h"
#include "jit/passes/guard_regions.h"
#include "jit/passes/ordering.h"
#include "jit/passes/serial_lanes.h"
#include "jit/passes/serial_loops.h"
#include "jit/run/runner.h"
#include "jit/x64/encoder.h"
#include "jit/x64/schedule.h"

namespace margay::jit {
namespace {

struct CompiledKernel final : machine::Executable {
  CompiledKernel(const ir::Kernel& source, Dim3 block) : kernel(&source), image(block) {}
  std::unique_ptr<machine::Runner> makeRunner() const override {
    return jit::makeRunner(*kernel, image);
  }

  /// Takes what a pass made of the kernel. Returns whether it made anything.
  bool adopt(std::optional<ir::Kernel> result) {
    if (result) kernel = &rewritten.emplace(std::move(*result));
    return result.has_value();
  }

  const ir::Kernel* kernel;
  std::optional<ir::Kernel> rewritten;
  Image image;
};

struct Analysed {
  Analysed(const ir::Kernel& kernel, Dim3 block, bool clustered)
      : graph(buildGraph(kernel, block, clustered)), shapes(graph) {}

  Graph graph;
  Shapes shapes;
};

}  // namespace

bool available() {
  // Every processor with AVX2 has these too, but a virtual machine may hide them.
  u32 a = 0, b = 0, extended = 0, d = 0;
  __get_cpuid(0x80000001, &a, &b, &extended, &d);
  return machine::hostHasAvx2() && __builtin_cpu_supports("bmi") && (extended & bit_LZCNT) != 0;
}

Compiled compile(const ir::Kernel& kernel, Dim3 block, bool clustered) {
  auto compiled = std::make_unique<CompiledKernel>(kernel, block);
  compiled->adopt(joinGuardRegions(kernel));
  std::optional<Analysed> analysed(std::in_place, *compiled->kernel, block, clustered);
  if (compiled->adopt(serialiseLanes(analysed->graph, analysed->shapes)) ||
      compiled->adopt(addSerialLoops(analysed->graph, analysed->shapes))) {
    analysed.emplace(*compiled->kernel, block, clustered);
  }
  orderByNeed(analysed->graph);
  x64::Function function;
  std::vector<std::string> slowOps =
      lower(analysed->graph, analysed->shapes, function, compiled->image);
  x64::removeDeadCode(function);
  x64::scheduleSlices(function);
  Report report = x64::encode(function, compiled->image);
  report.slowOps = std::move(slowOps);
  return {std::move(compiled), std::move(report)};
}

}  // namespace margay::jit
