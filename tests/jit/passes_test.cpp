// What each pass over SSA makes of a small kernel, as its printer shows it.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "jit/passes/guard_regions.h"
#include "tests/jit/stages.h"

namespace margay::test {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

std::string ssaOf(const std::string& body, Dim3 block = {256}) {
  return textOf(jit::Stage::Ssa, body + "cvt.u64.u32 %d0, %r1;", block);
}

const std::string kCount = "ld.global.u32 %r7, [%d2];";

TEST(Folder, ComputesConstantsAndNumbersValues) {
  EXPECT_THAT(ssaOf("mov.u32 %r1, 6; mul.lo.u32 %r1, %r1, 7;"), HasSubstr(", 0x2a\n"));
  const std::string twice =
      ssaOf("popc.b32 %r2, %r0; popc.b32 %r3, %r0; mul.lo.u32 %r1, %r2, %r3;");
  EXPECT_EQ(twice.find("Popc"), twice.rfind("Popc"));
}

TEST(Folder, HoistsWhatALoopDoesNotChange) {
  const std::string text = ssaOf(kCount +
                                 "L: popc.b32 %r2, %r0; add.u32 %r1, %r1, %r2;"
                                 "setp.lt.u32 %p0, %r1, %r7; @%p0 bra L;");
  EXPECT_LT(text.find("Popc"), text.find(": loop"));
}

TEST(Shapes, FollowTheThreadsNumber) {
  EXPECT_THAT(ssaOf("mul.lo.u32 %r1, %r0, 12;"), HasSubstr("; base + 12 * lane"));
  EXPECT_THAT(ssaOf("shr.u32 %r1, %r0, 5;"), ContainsRegex("Shr[^;]*; uniform"));
  EXPECT_THAT(ssaOf("shr.u32 %r1, %r0, 4;"), ContainsRegex("Shr[^;]*; varying"));
  EXPECT_THAT(ssaOf("mov.u32 %r1, %tid.y;", {16, 16}), HasSubstr("; row's base\n"));
}

TEST(Shapes, VaryOnlyAfterABranchThatDiverges) {
  const auto joinAfter = [](const std::string& tested) {
    return ssaOf(kCount + "setp.eq.u32 %p0, " + tested +
                 ", 3; @%p0 bra J;"
                 "st.global.u32 [%d2], 1; mov.u32 %r1, 5; J:");
  };
  EXPECT_THAT(joinAfter("%r7"), ContainsRegex("Phi[^;]*; uniform"));
  EXPECT_THAT(joinAfter("%r7"), Not(HasSubstr("reconverges")));
  EXPECT_THAT(joinAfter("%r0"), ContainsRegex("Phi[^;]*; varying"));
  EXPECT_THAT(joinAfter("%r0"), HasSubstr("reconverges"));
}

TEST(Ordering, PutsALoadOffUntilItIsNeeded) {
  const std::string text = ssaOf(
      "mad.wide.u32 %d3, %r0, 4, %d2; ld.global.u32 %r2, [%d3]; ld.global.u32 %r3, [%d3 + 4096];"
      "ld.global.u32 %r4, [%d3 + 8192]; xor.b32 %r1, %r2, %r3; or.b32 %r1, %r1, %r4;");
  EXPECT_GT(text.rfind("Load.global"), text.find("Xor")) << text;
}

TEST(GuardRegions, JoinOnlyInstructionsWithOneGuard) {
  const auto withSecondGuard = [](const std::string& guard) {
    return kernelOf(
        "setp.eq.u32 %p0, %r0, 3; setp.eq.u32 %p1, %r0, 4; @%p0 st.global.u32 [%d2], 1; @" + guard +
        " st.global.u32 [%d2 + 4], 2;");
  };
  const ir::Kernel same = withSecondGuard("%p0");
  EXPECT_EQ(jit::joinGuardRegions(same).value().blocks.size(), same.blocks.size() - 2);
  EXPECT_FALSE(jit::joinGuardRegions(withSecondGuard("%p1")));
}

}  // namespace
}  // namespace margay::test
