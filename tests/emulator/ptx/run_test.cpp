// What lowered and linked code computes, on every engine.
#include <fmt/core.h>
#include <gtest/gtest.h>

#include "tests/support/module_text.h"
#include "tests/support/test_device.h"

namespace margay::test {
namespace {

constexpr u32 kObservedLane = 5;

/// Returns the observed lane's %d0.
u64 run(Engine engine, const std::string& top, const std::string& body) {
  TestDevice device;
  const DevicePtr out = device.allocate(kWarpSize * sizeof(u64));
  device.launch(engine, moduleText(top, body), {.block = {kWarpSize}}, {out});
  return device.download<u64>(out, kWarpSize)[kObservedLane];
}

struct Case {
  std::string top, body;
  u64 expected;
};

void expectValues(const std::vector<Case>& cases) {
  for (const Engine engine : engines()) {
    for (const auto& [top, body, expected] : cases) {
      SCOPED_TRACE(fmt::format("{}: {}", nameOf(engine), body));
      EXPECT_NO_THROW(EXPECT_EQ(run(engine, top, body), expected));
    }
  }
}

TEST(PtxValues, ConstantsNamesAndMoves) {
  expectValues({
      {"", "mov.u64 %d0, 010 + 0b11 * 0x10 - WARP_SZ / (1 << 2);", 48},
      {"# 1 \"a.ptx\"", "#line 7\n@@DWARF .byte 1\nmov.u64 %d0, 3;", 3},
      {"", "mov.u64 %d0, -1 < 1U ? 1 : -8 >> 1;", ~u64{3}},
      {"", "mov.f32 %f0, .5 + 1e+0; mov.b64 %d0, {%f0, 0f80000000};", 0x80000000'3fc00000},
      {"", "mov.u64 %d0, 1; { .reg .b64 %d0; mov.u64 %d0, 2; }", 1},
      {"",
       "mov.u64 %d0, 1; { .reg .b64 %d<1>; mov.u64 %d2, 2; } { bra L; mov.u64 %d2, 9; L: } { L: }"
       "add.u64 %d0, %d0, %d2;",
       3},
      {"", ".reg .v2 .b32 v; mov.v2.b32 v, {1, 2}; mov.v2.b32 v, {v.y, v.r}; mov.b64 %d0, v;",
       0x1'00000002},
      {"", "mov.b64 {%h0, _, %h2, %h3}, 0x0004000300020001; mov.b64 %d0, {%h3, %h2, 7, %h0};",
       0x0001000700030004},
      {"", ".reg .b128 q; mov.b128 q, {1, 2}; mov.b128 {_, %d0}, q;", 2},
      {"", "mov.u32 %r0, %lanemask_le; mov.u32 %r1, %lanemask_gt; mov.b64 %d0, {%r0, %r1};",
       0xffffffc0'0000003f},
      {"",
       "mov.u32 %r0, %laneid; and.b32 %r0, %r0, 1; T: .branchtargets A, B; brx.idx %r0, T;"
       "A: mov.u64 %d0, 1; bra E; B: mov.u64 %d0, 2; E:",
       2},
  });
}

TEST(PtxValues, AdditionsOfIsa9) {
  const std::string top = ".version 9.5 .target sm_120f .address_size 64 ";
  const auto word = [&](const std::string& body, u32 expected) {
    return Case{
        top, "mov.b32 %r1, 0x807f01f0; mov.b32 %r2, 0xff01027f;" + body + "; cvt.u64.u32 %d0, %r0;",
        expected};
  };
  const std::string own =
      "ld.param.u64 %d1, [out]; mov.u32 %u, %tid.x; mad.wide.u32 %d1, %u, 8, %d1;"
      "st.global.u64 [%d1], 1;";
  expectValues({
      word("add.u8x4 %r0, %r1, %r2", 0x7f80036f),
      word("add.sat.u8x4 %r0, %r1, %r2", 0xff8003ff),
      word("add.sat.s8x4 %r0, %r1, %r2", 0x807f036f),
      word("sub.s8x4 %r0, %r1, %r2", 0x817eff71),
      word("sub.sat.u8x4 %r0, %r1, %r2", 0x007e0071),
      word("sub.sat.s8x4 %r0, %r1, %r2", 0x817eff80),
      word("neg.s8x4 %r0, %r1", 0x8081ff10),
      word("min.u8x4 %r0, %r1, %r2", 0x8001017f),
      word("max.relu.s8x4 %r0, %r1, %r2", 0x007f027f),
      word("add.sat.u16x2 %r0, %r1, %r2", 0xffff046f),
      word("add.sat.s16x2 %r0, %r1, %r2", 0x8000046f),
      word("add.sat.u32 %r0, %r1, %r2", 0xffffffff),
      word("add.sat.u32 %r0, %r1, 5", 0x807f01f5),
      word("sin.approx.2pi.ftz.f32 %r0, 0f3f400000", 0xbf800000),
      word("cos.approx.2pi.ftz.f32 %r0, 0f3f000000", 0xbf800000),
      {top, "clmad.lo.u64 %d0, 0x8000000000000003, 7, 0x10;", 0x80000000'00000019},
      {top, "clmad.hi.u64 %d0, -1, -1, 2;", 0x55555555'55555557},
      {top +
           ".file 1 \"a\" .func (.reg .u64 r) f() .language \"ptx\", 3 { mov.u64 r, 4; }"
           ".nv_intermediate_source_section { .code_block { .ir_name: \"TileIR\" .sourceFileName: 1"
           " .source_begin } \" /* %0 = <{\n.source_end } }",
       ".loc 1 2 3\n.loc_intermediate 1 4 5\ncall (%d0), f;", 4},
      {top,
       own +
           "red.global.add.noftz.f32 [%d1], 0f00000002; ld.global.proxy::readonly.u64 %d0, [%d1];",
       3},
      {top, own + "red.global.add.f32 [%d1], 0f00000002; ld.global.u64 %d0, [%d1];", 0},
      {top,
       own + "prefetch.global.L1::32B.valid_addr [%d1]; fence.proxy.alias.acquire.sys;"
             "fence.alias.sync_restrict::read.release.sys; ld.u64 %d0, [%d1];",
       1},
      {top,
       own + "multimem.st.async.release.sys.global.u32 [%d1+4], 2;"
             "multimem.red.async.release.sys.global.add.u32 [%d1], 4; ld.u64 %d0, [%d1];",
       0x2'00000005},
      {top, own + "multimem.st.v2.e4m3x2 [%d1], {1, 2}; ld.u64 %d0, [%d1];", 0x20001},
      {top, own + "multimem.st.relaxed.sys.global.f32 [%d1], 1.5; ld.u64 %d0, [%d1];", 0x3fc00000},
  });
}

TEST(PtxValues, ScaledAndFixedPointConversions) {
  const std::string top = ".version 9.2 .target sm_100a .address_size 64 ";
  const auto down = [&](const std::string& form, u32 expected) {
    return Case{top, "cvt.rn.satfinite" + form + "; cvt.u64.u16 %d0, %h0;", expected};
  };
  const auto up = [&](const std::string& form, u32 expected) {
    return Case{
        top, "mov.b16 %h1, 0x40c0; mov.b16 %h2, 0x4000; cvt.rn" + form + "; cvt.u64.u32 %d0, %r0;",
        expected};
  };
  expectValues({
      down(".s2f6x2.f32 %h0, 1.0, -0.5", 0x40e0),
      down(".s2f6x2.f32 %h0, 3.0, -3.0", 0x7f80),
      down(".s2f6x2.f32 %h0, 0fffc00000, 0.0234375", 0x7f02),
      down(".relu.s2f6x2.f32 %h0, -1.0, 0.0390625", 0x0002),
      down(".scaled::n2::ue8m0.s2f6x2.f32 %h0, 1.0, 0.5, 0x807e", 0x2040),
      down(".scaled::n2::ue8m0.s2f6x2.f32 %h0, 0f00400000, 0.0, 0x00ff", 0x407f),
      up(".bf16x2.s2f6x2 %r0, 0x40e0", 0x3f80bf00),
      up(".relu.bf16x2.s2f6x2 %r0, 0x7f80", 0x3ffe0000),
      up(".scaled::n2::ue8m0.bf16x2.s2f6x2 %r0, 0x40e0, 0x807e", 0x4000be80),
      up(".scaled::n2::ue8m0.bf16x2.e4m3x2 %r0, %h1, 0xfe00", 0x7f808080),
      up(".satfinite.scaled::n2::ue8m0.bf16x2.e4m3x2 %r0, %h2, 0xfeff", 0x7f7f7fff),
  });
}

TEST(PtxValues, CopiesOfIsa9) {
  const std::string top = ".version 9.3 .target sm_100a .address_size 64 ";
  // The observed lane alone goes on, with 7 in the second word of the output.
  const auto alone = [&](const std::string& body, u64 expected) {
    return Case{
        top,
        ".shared .align 16 .b64 s[2], b; mov.u32 %u, %tid.x; setp.ne.u32 %p0, %u, 5; @%p0 exit;"
        "ld.param.u64 %d1, [out]; st.global.u64 [%d1+8], 7; mbarrier.init.shared.b64 [b], 1;" +
            body + "; ld.shared.u64 %d0, [s+8];",
        expected};
  };
  const std::string inward = ".shared::cta.global.mbarrier::complete_tx::bytes";
  expectValues({
      alone("cp.async.bulk.weak" + inward + " [s], [%d1], 16, [b]", 7),
      alone("cp.async.bulk.relaxed.gpu" + inward + ".b128 [s], [%d1], 16, [b]", 7),
      alone("st.global.u64 [%d1+8], -1; cp.async.bulk" + inward +
                ".ignore_oob [s], [%d1], 16, 3, 5, [b]",
            0xffffff),
      alone("st.shared.v2.u64 [s], {0, 2};"
            "cp.reduce.async.bulk.relaxed.sys.global.shared::cta.bulk_group.add.u64 [%d1], [s], 16;"
            "cp.async.bulk" +
                inward + " [s], [%d1], 16, [b]",
            9),
      alone(".reg .b128 q; mov.b128 q, {1, 3};"
            "st.async.weak.shared::cluster.mbarrier::complete_tx::bytes.b128 [s], q, [b]",
            3),
  });
}

TEST(PtxValues, TheHalvesOfAComputedNanAreTheGpus) {
  expectValues({{"",
                 "mov.u32 %u, %tid.x; or.b32 %r0, %u, 0x7f800000; mul.rn.f32 %r1, %r0, 0f40000000;"
                 "mov.b32 %r2, 0; add.rn.bf16x2 %r3, %r1, %r2; fma.rn.f16x2 %r4, %r1, %r1, %r2;"
                 "mov.b64 %d0, {%r3, %r4};",
                 0x7fff7fff'7fff7fff}});
}

TEST(PtxValues, Isa14ForTesla) {
  const std::string text = R"(.version 1.4 .target sm_10, map_f64_to_f32
    .entry k(.param .u64 out) { .reg .u16 %h; .reg .u64 %p; .reg .f32 %f; .reg .f64 %d;
      ld.param.u64 %p, [out]; mov.u16 %h, %ntid.x; cvt.rn.f32.u16 %f, %h;
      mad.f32 %f, %f, %f, %f; st.global.f32 [%p], %f;
      mul.f32 %f, 0f00000001, 0f40000000; st.global.f32 [%p+4], %f;
      add.f64 %d, 0d3ff0000000000000, 0d3cb0000000000000; st.global.f64 [%p+8], %d; exit; })";
  for (const Engine engine : engines()) {
    TestDevice device;
    const DevicePtr out = device.allocate(2 * sizeof(u64));
    device.launch(engine, text, {.block = {3}}, {out});
    // 12.0f, a flushed subnormal, and a sum that only a double holds.
    EXPECT_EQ(device.download<u64>(out, 2), (std::vector<u64>{0x41400000, 0x3ff0000000000001}));
  }
}

TEST(PtxValues, Memory) {
  expectValues({
      {".global .s8 a[][2] = {{1}, {3, -4}};", "ld.global.s8 %d0, a[3];", ~u64{3}},
      {".global .align 8 .f32 a[2] = {1.0, 2};", "ld.v2.f32 {_, %u}, [a]; cvt.u64.u32 %d0, %u;",
       0x40000000},
      {".global .s8 a = -2;", "ld.s8 %h0, [a]; cvt.u64.u16 %d0, %h0;", 0xfffe},
      {".const .u64 c[2] = {1, 7}; .global .u64 p = generic(c) + 8;",
       "ld.global.u64 %d1, [p]; ld.u64 %d0, [%d1];", 7},
      {".global .u8 a[2] = {0xff(0x1234), 0xff00(0x1234)};", "ld.global.u8 %d0, [a+1];", 0x12},
      {"", ".const .u64 c[2] = {8, 9}; mov.u32 %r0, 0; ld.const.u64 %d0, c[%r0+1];", 9},
      {".extern .shared .align 64 .b8 e[]; .shared .u32 s;",
       "mov.u32 %r0, e; mov.u32 %r1, s; mov.b64 %d0, {%r0, %r1};", u64{1024} << 32 | 1088},
      {".shared .u64 s;",
       "cvta.shared.u64 %d1, s; st.u64 [%d1], 6; isspacep.shared %p0, %d1; isspacep.global %p1, "
       "%d1;"
       "@%p0 ld.shared.u64 %d0, [s]; @%p1 mov.u64 %d0, 0;",
       6},
      {".global .u64 n;", "red.add.u64 [n], 2; bar.sync 0; ld.acquire.gpu.u64 %d0, [n];", 64},
      {".global .align 16 .u64 w[2];",
       ".reg .b128 q; mov.b128 q, {3, 4}; atom.exch.b128 q, [w], q; bar.sync 0; ld.u64 %d0, [w+8];",
       4},
      {"",
       "stacksave.u64 %d1; alloca.u64 %d2, 20; st.local.u64 [%d2], 9; stackrestore.u64 %d1;"
       "alloca.u64 %d3, 20; ld.local.u64 %d0, [%d3];",
       9},
  });
}

TEST(PtxValues, WarpsAndBarriers) {
  const std::string odd = "mov.u32 %r0, %laneid; and.b32 %r1, %r0, 1; setp.ne.u32 %p0, %r1, 0;";
  const auto widened = [&](const std::string& body) {
    return odd + body + "cvt.u64.u32 %d0, %r2;";
  };
  expectValues({
      {kPascal, widened("shfl.down.b32 %r2, %r0, 2, 31;"), 7},
      {"", widened("vote.sync.ballot.b32 %r2, !%p0, -1;"), 0x55555555},
      {"", widened("vote.sync.uni.pred %p1, %p0, -1; selp.u32 %r2, 1, 2, %p1;"), 2},
      {"", widened("@%p0 match.all.sync.b32 %r2|%p1, %r1, 0xaaaaaaaa;"), 0xaaaaaaaa},
      {"", widened("@%p0 elect.sync %r2|%p1, 0xaaaaaaaa;"), 1},
      {"", widened("redux.sync.add.u32 %r2, %r0, -1;"), 496},
      {"", widened("bar.red.popc.u32 %r2, 1, 32, %p0;"), 16},
  });
}

const std::string kFibonacci =
    ".func (.reg .u64 r) fib(.reg .u64 n) { .reg .pred p; .reg .u64 a, b; .local .u64 kept;"
    " mov.u64 r, n; setp.lt.u64 p, n, 2; @p ret; st.local.u64 [kept], n;"
    " sub.u64 a, n, 1; call (a), fib, (a); ld.local.u64 b, [kept]; sub.u64 b, b, 2;"
    " call (b), fib, (b); @!p add.u64 r, a, b; }";

const std::string kTable =
    ".func (.reg .u64 r) one() { mov.u64 r, 1; } .func (.reg .u64 r) two() { mov.u64 r, 2; }"
    ".func (.reg .u64 r) bad() { .reg .b32 m; txq.filter_mode.b32 m, [r]; } .global .u64 table[] = "
    "{one, two, "
    "bad};";

std::string callThrough(const std::string& pointer) {
  return pointer + "P: .callprototype (.reg .u64 _) _ (); call (%d0), %d1, (), P;";
}

/// Each level calls the next from three places, far too many to inline, but runs only one of them.
std::string callTree(u32 depth) {
  std::string text = ".func (.reg .u64 r) f0(.reg .u64 n) { mov.u64 r, n; }";
  for (u32 level = 1; level <= depth; ++level) {
    text += fmt::format(
        ".func (.reg .u64 r) f{0}(.reg .u64 n) {{ .reg .pred p; setp.eq.u64 p, n, 0;"
        " @p call (r), f{1}, (n); @p call (r), f{1}, (r); @!p call (r), f{1}, (n); add.u64 r, r, "
        "n; }}",
        level, level - 1);
  }
  return text;
}

TEST(PtxValues, Calls) {
  expectValues({
      {kFibonacci,
       "cvt.u64.u32 %d1, %laneid; and.b64 %d1, %d1, 7; add.u64 %d1, %d1, 5; call (%d0), fib, "
       "(%d1);",
       55},
      {".func (.reg .u64 r) swap(.reg .u64 n, .reg .u64 a, .reg .u64 b) { .reg .pred p; mov.u64 r, "
       "a;"
       " setp.eq.u64 p, n, 0; sub.u64 n, n, 1; @!p call (r), swap, (n, b, a); }",
       "call (%d0), swap, (3, 10, 20);", 20},
      {".func (.param .b64 r) pick(.param .align 4 .b8 s[12]) { .reg .b64 x; mov.u64 x, s;"
       " ld.local.u32 x, [x+8]; st.param.b64 [r], x; }",
       ".param .align 4 .b8 s[12]; .param .b64 r; st.param.b16 [s+10], 0x1234; st.param.v2.b8 "
       "[s+8], {1, 2};"
       "call (r), pick, (s); ld.param.b64 %d0, [r];",
       0x12340201},
      {kTable,
       callThrough("mov.u32 %r0, %laneid; and.b32 %r0, %r0, 1; ld.global.u64 %d1, table[%r0];"), 2},
      {kTable + ".func (.reg .u64 r) uno(); .alias uno, one;",
       "mov.u64 %d1, uno; call (%d0), %d1, (), table;", 1},
      {callTree(24), "call (%d0), f24, (2);", 50},
  });
}

TEST(PtxFaults, SayWhatWentWrong) {
  const struct {
    std::string top, body, message;
  } cases[] = {
      {kFibonacci, "call (%d0), fib, (100000);", "stack overflow"},
      {".func f() { call f; }", "call f;", "stack overflow"},
      {"", "alloca.u64 %d0, -8;", "stack overflow"},
      {kTable, callThrough("mov.u64 %d1, 0;"), "invalid jump"},
      {kTable, callThrough("mov.u64 %d1, bad;"), "the query .filter_mode"},
      {"", "multimem.ld_reduce.add.u32 %r0, [%d1];", "not that of a multicast object"},
      {"", "T: .branchtargets A; brx.idx 1, T; A:", "invalid jump"},
  };
  for (const Engine engine : engines()) {
    for (const auto& [top, body, message] : cases) {
      try {
        run(engine, top, body);
        ADD_FAILURE() << body << " ran to its end";
      } catch (const machine::Fault& fault) {
        EXPECT_NE(std::string(fault.what()).find(message), std::string::npos) << fault.what();
      }
    }
  }
}

}  // namespace
}  // namespace margay::test
