// The register allocator spills only under pressure, and loses no value when it does.
#include <fmt/core.h>
#include <gtest/gtest.h>

#include "tests/jit/stages.h"
#include "tests/support/test_device.h"

namespace margay::test {
namespace {

constexpr u32 kTurns = 5;

/// A loop that carries this many varying words, each of which takes in its neighbour. Lane t takes
/// t % 4 more turns, so the registers must also survive a divergent exit.
std::string loopOver(u32 values) {
  std::string start = ".reg .b32 %v<64>; and.b32 %r1, %r0, 3;", turn, sum;
  for (u32 i = 0; i < values; ++i) {
    start += fmt::format("mad.lo.u32 %v{0}, %r0, %r0, {0};", i);
    turn += fmt::format("mad.lo.u32 %v{0}, %v{0}, 3, %v{1};", i, (i + 1) % values);
    sum += fmt::format("mad.lo.u32 %r2, %r2, 7, %v{};", i);
  }
  return fmt::format(
      "{} add.u32 %r1, %r1, {}; L: {} sub.u32 %r1, %r1, 1; setp.ne.u32 %p0, %r1, 0;"
      "@%p0 bra L; {} cvt.u64.u32 %d0, %r2;",
      start, kTurns, turn, sum);
}

u32 expected(u32 values, u32 thread) {
  std::vector<u32> v(values);
  std::iota(v.begin(), v.end(), thread * thread);
  for (u32 turn = 0; turn < kTurns + thread % 4; ++turn) {
    for (u32 i = 0; i < values; ++i) v[i] = v[i] * 3 + v[(i + 1) % values];
  }
  return std::accumulate(v.begin(), v.end(), 0U, [](u32 sum, u32 each) { return sum * 7 + each; });
}

TEST(Allocator, SpillsOnlyUnderPressure) {
  const auto spillsOf = [](u32 values) {
    return jit::compile(kernelOf(loopOver(values)), {{8}}).report.innerLoopSpills;
  };
  EXPECT_EQ(spillsOf(3), 0U);
  EXPECT_GT(spillsOf(40), 0U);
}

TEST(Allocator, KeepsEveryValueAtAnyPressure) {
  constexpr u32 kThreads = 40;
  for (const Engine engine : engines()) {
    for (const u32 values : {1, 2, 3, 4, 7, 15, 16, 17, 64}) {
      TestDevice device;
      const DevicePtr out = device.allocate(kThreads * sizeof(u64));
      device.launch(engine, moduleText("", "mov.u32 %r0, %tid.x;" + loopOver(values)),
                    {.block = {kThreads}}, {out});
      const std::vector<u64> results = device.download<u64>(out, kThreads);
      for (u32 thread = 0; thread < kThreads; ++thread)
        ASSERT_EQ(results[thread], expected(values, thread))
            << values << " values, thread " << thread;
    }
  }
}

}  // namespace
}  // namespace margay::test
