// What the JIT makes of the usual kinds of kernel, pinned without timing anything.
#include <gtest/gtest.h>

#include "emulator/ir/passes/passes.h"
#include "emulator/ptx/load.h"
#include "jit/compiler.h"

namespace margay::test {
namespace {

/// An access that goes to its handler is no gather either, so each test also wants no slow op.
const std::vector<std::string> kNone;

/// Code for either target can be made on any host.
struct CodeQuality : testing::TestWithParam<jit::Target> {};
INSTANTIATE_TEST_SUITE_P(Targets, CodeQuality,
                         testing::Values(jit::Target::Avx2, jit::Target::Avx512));

/// The body starts with a pointer in %a, a count in %n, and the thread's place in the grid in %i.
jit::Report reportOn(const std::string& body, Dim3 block = {256}) {
  const auto module = ptx::load(R"(.version 8.0 .target sm_90 .address_size 64
    .entry k(.param .u64 data, .param .u32 count) {
      .reg .b32 %i, %n, %r<8>; .reg .b64 %a, %d<4>; .reg .f32 %f<8>; .reg .pred %p; .reg .b16 %h;
      ld.param.u64 %a, [data]; ld.param.u32 %n, [count];
      mov.u32 %r0, %ctaid.x; mov.u32 %r1, %ntid.x; mov.u32 %r2, %tid.x;
      mad.lo.s32 %i, %r0, %r1, %r2;)" +
                                    body + "}",
                                "test.ptx");
  const ir::Kernel kernel = ir::prepare(module->lower("k", {}).program);
  return jit::compile(kernel, {block, false, CodeQuality::GetParam()}).report;
}

TEST_P(CodeQuality, SaxpyHasNoGather) {
  const jit::Report report = reportOn(R"(
    setp.ge.s32 %p, %i, %n; @%p ret;
    mad.wide.s32 %d0, %i, 4, %a; ld.global.f32 %f0, [%d0]; ld.global.f32 %f1, [%d0 + 4096];
    fma.rn.f32 %f1, %f0, 2.0, %f1; st.global.f32 [%d0 + 4096], %f1;)");
  EXPECT_EQ(report.gathers, 0U);
  EXPECT_EQ(report.slowOps, kNone);
}

TEST_P(CodeQuality, TiledProductHasNoGatherAndNoSpill) {
  const jit::Report report = reportOn(R"(
    .shared .f32 left[256], right[256];
    mov.u32 %r3, %tid.y; mov.u32 %r4, left; mad.lo.u32 %r4, %r3, 64, %r4;
    mov.u32 %r5, right; mad.lo.u32 %r5, %r2, 4, %r5;
    bar.sync 0;
    mov.u32 %r6, 0;
    K: ld.shared.f32 %f1, [%r4]; ld.shared.f32 %f2, [%r5]; fma.rn.f32 %f0, %f1, %f2, %f0;
    add.u32 %r4, %r4, 4; add.u32 %r5, %r5, 64; add.u32 %r6, %r6, 1;
    setp.lt.u32 %p, %r6, %n; @%p bra K;
    mad.lo.s32 %i, %r3, %n, %i; mad.wide.s32 %d0, %i, 4, %a; st.global.f32 [%d0], %f0;)",
                                      {16, 16});
  EXPECT_EQ(report.gathers, 0U);
  EXPECT_EQ(report.slowOps, kNone);
  EXPECT_EQ(report.innerLoopSpills, 0U);
}

/// A value takes four of AVX2's 16 vector registers, and two of AVX-512's 32.
TEST_P(CodeQuality, SevenSumsSpillOnlyWithAvx2) {
  const jit::Report report = reportOn(R"(
    mad.wide.s32 %d0, %i, 4, %a; mov.u32 %r6, 0;
    K: ld.volatile.global.f32 %f0, [%d0];
    fma.rn.f32 %f1, %f0, %f0, %f1; fma.rn.f32 %f2, %f0, %f1, %f2; fma.rn.f32 %f3, %f0, %f2, %f3;
    fma.rn.f32 %f4, %f0, %f3, %f4; fma.rn.f32 %f5, %f0, %f4, %f5; fma.rn.f32 %f6, %f0, %f5, %f6;
    fma.rn.f32 %f7, %f0, %f6, %f7; add.u32 %r6, %r6, 1; setp.lt.u32 %p, %r6, %n; @%p bra K;
    st.global.f32 [%d0], %f7;)");
  EXPECT_EQ(report.innerLoopSpills > 0, GetParam() == jit::Target::Avx2);
}

TEST_P(CodeQuality, GridStrideLoopOverVectorsHasNoGather) {
  const jit::Report report = reportOn(R"(
    mov.u32 %r3, %nctaid.x; mul.lo.u32 %r3, %r3, %r1;
    L: mad.wide.s32 %d0, %i, 16, %a; ld.global.v4.f32 {%f0, %f1, %f2, %f3}, [%d0];
    st.global.v4.f32 [%d0], {%f3, %f2, %f1, %f0};
    add.s32 %i, %i, %r3; setp.lt.s32 %p, %i, %n; @%p bra L;)");
  EXPECT_EQ(report.gathers, 0U);
  EXPECT_EQ(report.slowOps, kNone);
}

TEST_P(CodeQuality, ASparseRowThatIsNotUnrolledHasNoGather) {
  const jit::Report report = reportOn(R"(
    setp.ge.s32 %p, %i, %n; @%p ret;
    mad.wide.s32 %d0, %i, 4, %a; ld.global.u32 %r3, [%d0]; ld.global.u32 %r4, [%d0 + 4];
    mad.wide.s32 %d1, %r3, 4, %a; mad.wide.s32 %d2, %r3, 8, %a;
    L: ld.global.u32 %r5, [%d1]; mad.wide.s32 %d3, %r5, 4, %a; ld.global.f32 %f1, [%d3];
    ld.global.f32 %f2, [%d2]; fma.rn.f32 %f0, %f1, %f2, %f0;
    add.s64 %d1, %d1, 4; add.s64 %d2, %d2, 8;
    add.s32 %r3, %r3, 1; setp.lt.s32 %p, %r3, %r4; @%p bra L;
    st.global.f32 [%d0 + 4096], %f0;)");
  EXPECT_EQ(report.gathers, 0U);
  EXPECT_EQ(report.slowOps, kNone);
}

TEST_P(CodeQuality, AdjacentFieldsAreGatheredTogether) {
  const jit::Report report = reportOn(R"(
    mul.lo.s32 %i, %i, %n; mad.wide.s32 %d0, %i, 4, %a;
    ld.global.f32 %f0, [%d0]; ld.global.f32 %f1, [%d0 + 4];
    ld.global.f32 %f2, [%d0 + 8]; ld.global.f32 %f3, [%d0 + 12];
    st.global.v4.f32 [%a], {%f3, %f2, %f1, %f0};)");
  EXPECT_EQ(report.gathers, 1U);
  EXPECT_EQ(report.slowOps, kNone);
}

TEST_P(CodeQuality, ClampedAndDividedIndicesGatherOnlyInColdCode) {
  const jit::Report report = reportOn(R"(
    min.s32 %r3, %i, %n; mad.wide.s32 %d0, %r3, 4, %a; ld.global.f32 %f0, [%d0];
    div.s32 %r4, %i, %n; mad.wide.s32 %d1, %r4, 4, %a; ld.global.f32 %f1, [%d1];
    rem.s32 %r5, %i, %n; mad.lo.s32 %r5, %r4, %r1, %r5;
    mad.wide.s32 %d2, %r5, 8, %a; ld.global.v2.f32 {%f2, %f3}, [%d2];
    st.global.v4.f32 [%a], {%f3, %f2, %f1, %f0};)");
  EXPECT_EQ(report.gathers, 0U);
  EXPECT_EQ(report.slowOps, kNone);
}

TEST_P(CodeQuality, SmallStridesAreLoadsAndShuffles) {
  const jit::Report report = reportOn(R"(
    mad.wide.s32 %d0, %i, 3, %a; ld.global.u8 %r3, [%d0 + 1];
    mad.wide.s32 %d1, %i, 12, %a; ld.global.u32 %r4, [%d1];
    mad.wide.s32 %d2, %i, -4, %a; ld.global.u32 %r5, [%d2];
    st.global.v4.u32 [%a], {%r3, %r4, %r5, %r5};)");
  EXPECT_EQ(report.gathers, 0U);
  EXPECT_EQ(report.slowOps, kNone);
}

TEST_P(CodeQuality, AnAsynchronousCopyIsALoadAndAStore) {
  const jit::Report report = reportOn(R"(
    .shared .align 16 .b8 tile[4096]; mov.u32 %r3, tile; mad.lo.u32 %r3, %r2, 16, %r3;
    mad.wide.s32 %d0, %i, 16, %a; cp.async.cg.shared.global [%r3], [%d0], 16;)");
  EXPECT_EQ(report.gathers, 0U);
  EXPECT_EQ(report.slowOps, kNone);
}

TEST_P(CodeQuality, HalvesLongConversionsAndAtomicsTakeNoSlowPath) {
  const jit::Report report = reportOn(R"(
    mad.wide.s32 %d0, %i, 8, %a; ld.global.u64 %d1, [%d0];
    cvt.rn.f32.u64 %f0, %d1; cvt.rzi.s64.f32 %d1, %f0; cvt.u32.u64 %r0, %d1;
    fma.rn.f16x2 %r0, %r0, %r0, %r0; fma.rn.bf16x2 %r0, %r0, %r0, %r0;
    red.global.add.f32 [%d0], %r0; red.add.f64 [%a], %d1; atom.global.max.s32 %r0, [%a], %r0;
    atom.cas.b32 %r0, [%d0], %r0, %i;)");
  EXPECT_EQ(report.slowOps, kNone);
}

}  // namespace
}  // namespace margay::test
