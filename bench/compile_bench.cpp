// Compiles kernels that grow tenfold. The rate in pieces a second stays about the same where the
// cost is linear.
#include <benchmark/benchmark.h>
#include <fmt/core.h>

#include "emulator/ir/passes/passes.h"
#include "emulator/ptx/load.h"
#include "jit/compiler.h"

namespace margay {
namespace {

constexpr std::string_view kStart = R"(.version 8.0 .target sm_90 .address_size 64
.entry k(.param .u64 data) {
  .reg .b32 %i, %n; .reg .b64 %a, %b; .reg .f32 %x, %y; .reg .pred %p; .shared .b32 s[64];
  ld.param.u64 %a, [data]; mov.u32 %i, %tid.x; mad.wide.u32 %b, %i, 4, %a; ld.global.f32 %x, [%b];
)";

/// `piece` has each number in turn for its {0}.
void compile(benchmark::State& state, std::string_view piece) {
  std::string text(kStart);
  for (s64 index = 0; index < state.range(0); ++index)
    text += fmt::format(fmt::runtime(piece), index);
  const std::unique_ptr<Module> module = ptx::load(text + "st.global.f32 [%b], %x; }", "bench");
  for ([[maybe_unused]] auto iteration : state) {
    const ir::Kernel kernel = ir::prepare(module->lower("k", {}).program);
    benchmark::DoNotOptimize(jit::compile(kernel, {{256}}));
  }
  state.SetItemsProcessed(state.iterations() * state.range(0));
}

void tenfold(benchmark::internal::Benchmark* benchmark) {
  benchmark->Arg(30)->Arg(300)->Arg(3000)->Unit(benchmark::kMillisecond);
}

BENCHMARK_CAPTURE(compile, arithmetic, "fma.rn.f32 %x, %x, %x, {0}.0; sqrt.rn.f32 %x, %x;\n")
    ->Apply(tenfold);
BENCHMARK_CAPTURE(compile, gathers,
                  "mad.wide.u32 %b, %i, 4, %a; ld.global.u32 %i, [%b + 4 * {0}];\n")
    ->Apply(tenfold);
BENCHMARK_CAPTURE(compile, branches,
                  "setp.lt.f32 %p, %x, {0}.0; @%p bra L{0}; ld.global.f32 %x, [%b + 4]; L{0}:\n")
    ->Apply(tenfold);
BENCHMARK_CAPTURE(compile, loops,
                  "mov.u32 %n, %i; L{0}: add.f32 %x, %x, %x; sub.u32 %n, %n, 1;"
                  "setp.gt.s32 %p, %n, 0; @%p bra L{0};\n")
    ->Apply(tenfold);
BENCHMARK_CAPTURE(compile, barriers,
                  "st.shared.f32 [s], %x; bar.sync 0; ld.shared.f32 %y, [s + 4];"
                  "add.f32 %x, %x, %y;\n")
    ->Apply(tenfold);

}  // namespace
}  // namespace margay
