// A fault holds its facts as data, and its words follow from them.
#include "emulator/machine/fault.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "tests/support/module_text.h"
#include "tests/support/test_device.h"

namespace margay::machine {
namespace {

Fault faultOf(test::Engine engine, const std::string& body) {
  test::TestDevice device;
  try {
    device.launch(engine, test::moduleText(".shared .b32 s[4];", body), {{3}, {64}},
                  {device.allocate(512)});
  } catch (const Fault& fault) {
    return fault;
  }
  throw std::logic_error("the kernel did not fault");
}

TEST(Fault, OfAnAccessHasItsThreadAndItsAddress) {
  for (const test::Engine engine : test::engines()) {
    const Fault fault =
        faultOf(engine,
                "mov.u32 %r1, %tid.x; mov.u32 %r2, %ctaid.x; mad.lo.u32 %r1, %r2, 64, %r1;"
                "setp.eq.u32 %p1, %r1, 165; mov.u64 %d2, 24; @%p1 st.global.u64 [%d2], %d2;");
    EXPECT_EQ(fault.kind(), Fault::Kind::IllegalAddress);
    const Problem& problem = fault.problem();
    EXPECT_EQ(problem.cause, Cause::Unallocated);
    EXPECT_EQ(problem.access, Access::Write);
    EXPECT_EQ(problem.space, ir::Space::Global);
    EXPECT_EQ(problem.address, 24U);
    EXPECT_EQ(problem.size, 8U);
    const FaultingThread by = fault.thread().value_or(FaultingThread{});
    EXPECT_EQ(by.thread.x, 37U);
    EXPECT_EQ(by.block.x, 2U);
    EXPECT_NE(by.code.origin, ir::kNone);
    EXPECT_STREQ(fault.what(),
                 "invalid 8-byte global write in k\n"
                 "  thread (37,0,0) of block (2,0,0) wrote address 0x18, which is in no device "
                 "allocation: is it a host pointer, or freed?\n"
                 "  @%p1 st.global.u64 [%d2], %d2");
  }
}

TEST(Fault, OfADeadlockHasWhereEachWarpWaits) {
  for (const test::Engine engine : test::engines()) {
    const Fault fault = faultOf(engine, "mov.u32 %r1, %warpid; bar.sync %r1, 64;");
    EXPECT_EQ(fault.kind(), Fault::Kind::Deadlock);
    ASSERT_EQ(fault.waiters().size(), 1U);
    ASSERT_EQ(fault.waiters()[0].warps.size(), 2U);
    EXPECT_EQ(fault.waiters()[0].warps[1].firstWarp, 1U);
    EXPECT_STREQ(fault.what(),
                 "deadlock in k: every thread is waiting for another\n"
                 "  warp 0 of block (0,0,0), lanes 0xffffffff, waits: bar.sync %r1, 64\n"
                 "  warp 1 of block (0,0,0), lanes 0xffffffff, waits: bar.sync %r1, 64");
  }
}

TEST(Fault, ListsAFewWaitersUnderTheirNames) {
  std::vector<Waiter> waiters(10, {.name = "b", .polled = 16});
  waiters[0].name = "a";
  const std::vector<std::string> lines = listWaiters(waiters, 1);
  ASSERT_EQ(lines.size(), 9U);
  EXPECT_EQ(lines[0], "and in b:");
  EXPECT_EQ(lines[1], "  cuStreamWaitValue polls 0x10");
  EXPECT_EQ(lines[8], "  and 2 more blocks or clusters");
}

TEST(Fault, EveryCauseHasWordsThatCanBeFilledIn) {
  constexpr Cause kCauses[] = {
#define MARGAY_FAULT(cause, ...) Cause::cause,
#include "emulator/machine/faults.inc"
  };
  for (const Cause cause : kCauses) {
    const Problem problem{.cause = cause, .reason = "{a reason}"};
    EXPECT_THAT(titleOf(problem), testing::MatchesRegex("[^{}]+"));
    EXPECT_THAT(actionOf(problem), testing::MatchesRegex("[^{}]+|[{]a reason[}]"));
  }
}

TEST(Fault, KeepsItsFactsOnceReported) {
  const Fault fault({.cause = Cause::BadFree, .address = 8});
  EXPECT_FALSE(fault.isReported());
  EXPECT_TRUE(fault.asReported().isReported());
  EXPECT_EQ(fault.asReported().problem().address, 8U);
  EXPECT_TRUE(Fault({Cause::Assert}).isReported());
}

}  // namespace
}  // namespace margay::machine
