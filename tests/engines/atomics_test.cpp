// Atomics give what semantics::combine does, lane after lane: each op and type, in each space, for
// addresses of each shape, under full and partial masks.
#include <fmt/core.h>
#include <gtest/gtest.h>

#include "emulator/semantics/evaluate.h"
#include "tests/support/random_values.h"
#include "tests/support/test_device.h"

namespace margay::test {
namespace {

using ir::AtomicOp;
using ir::Space;
using ir::Type;

/// Each thread has four 64-bit words: a cell, two operands, and what it found.
constexpr std::string_view kKernel = R"(.version 8.0 .target sm_90 .address_size 64
  .entry k(.param .u64 data, .param .u32 mask) {{
    .reg .b32 %t, %i, %m; .reg .b64 %own, %global, %shared, %a, %mine, %cell; .reg .pred %p;
    .reg .b{bits} %x, %y; .shared .align 8 .b64 cells[128];
    ld.param.u64 %global, [data]; ld.param.u32 %m, [mask]; mov.u64 %shared, cells;
    mov.u32 %t, %ctaid.x; mad.wide.u32 %global, %t, 1024, %global;
    mov.u32 %t, %tid.x; mad.wide.u32 %own, %t, 32, %global; mad.wide.u32 %mine, %t, 32, %shared;
    ld.global.b64 %cell, [%own]; st.shared.b64 [%mine], %cell; bar.sync 0;
    ld.global.b{bits} %x, [%own + 8]; ld.global.b{bits} %y, [%own + 16];
    {index}; mad.wide.u32 %a, %i, 32, %{space}; {generic}
    shr.u32 %m, %m, %t; and.b32 %m, %m, 1; setp.ne.u32 %p, %m, 0;
    @%p atom{qualifier}.{form} %x, [%a], %x{second};
    @%p st.global.b{bits} [%own + 24], %x;
    bar.sync 0; ld.{space}.b64 %cell, [%{cell}]; st.global.b64 [%own], %cell;
  }})";

struct Form {
  const char* text;
  AtomicOp op;
  Type type;
};

struct Pattern {
  const char* text;
  u32 (*cellOf)(u32 lane);
};

constexpr Form kForms[] = {
    {"add.u32", AtomicOp::Add, Type::U32}, {"add.u64", AtomicOp::Add, Type::U64},
    {"add.f32", AtomicOp::Add, Type::F32}, {"add.f64", AtomicOp::Add, Type::F64},
    {"min.s32", AtomicOp::Min, Type::S32}, {"min.u64", AtomicOp::Min, Type::U64},
    {"max.u32", AtomicOp::Max, Type::U32}, {"max.s64", AtomicOp::Max, Type::S64},
    {"and.b32", AtomicOp::And, Type::U32}, {"or.b64", AtomicOp::Or, Type::U64},
    {"xor.b32", AtomicOp::Xor, Type::U32}, {"exch.b64", AtomicOp::Exchange, Type::U64},
    {"inc.u32", AtomicOp::Inc, Type::U32}, {"dec.u32", AtomicOp::Dec, Type::U32},
    {"cas.b32", AtomicOp::Cas, Type::U32}, {"cas.b64", AtomicOp::Cas, Type::U64}};

constexpr Pattern kPatterns[] = {
    {"mov.u32 %i, %t", [](u32 lane) { return lane; }},
    {"mov.u32 %i, 3", [](u32) { return 3U; }},
    {"div.u32 %i, %t, 3; and.b32 %i, %i, 5", [](u32 lane) { return lane / 3 & 5; }}};

std::vector<u64> expected(std::vector<u64> words, const ir::Mods& mods, const Pattern& pattern,
                          LaneMask mask) {
  const u64 kept = lowBits(ir::bitsOf(mods.type));
  for (size_t lane = 0; lane < kWarpSize; ++lane) {
    if ((mask >> lane & 1) == 0) continue;
    u64& cell = words[size_t{4} * pattern.cellOf(lane)];
    words[4 * lane + 3] = (words[4 * lane + 3] & ~kept) | (cell & kept);
    cell =
        (cell & ~kept) | semantics::combine(mods, cell, words[4 * lane + 1], words[4 * lane + 2]);
  }
  return words;
}

void check(Random& random, const Form& form, const Pattern& pattern, Space space, bool generic) {
  // Later blocks find the access's cache ready, so they take the fast path.
  constexpr u32 kBlocks = 8;
  const std::string name = space == Space::Shared ? "shared" : "global";
  const std::string text = fmt::format(
      fmt::runtime(kKernel), fmt::arg("bits", ir::bitsOf(form.type)), fmt::arg("form", form.text),
      fmt::arg("index", pattern.text), fmt::arg("space", name),
      fmt::arg("generic", generic ? "cvta." + name + ".u64 %a, %a;" : ""),
      fmt::arg("qualifier", generic ? "" : "." + name),
      fmt::arg("second", form.op == AtomicOp::Cas ? ", %y" : ""),
      fmt::arg("cell", space == Space::Shared ? "mine" : "own"));
  const ir::Mods mods{.type = form.type, .space = space, .aux = static_cast<u32>(form.op)};
  for (LaneMask mask : {kAllLanes, LaneMask{0x7d00f0b6}}) {
    std::vector<u64> before, after;
    for (u32 block = 0; block < kBlocks; ++block) {
      std::vector<u64> words(4 * kWarpSize);
      const bool small = !ir::isFloat(form.type) && block % 2 != 0;
      for (u64& word : words) word = small ? random.below(3) : random.value(form.type);
      std::ranges::copy(words, std::back_inserter(before));
      std::ranges::copy(expected(words, mods, pattern, mask), std::back_inserter(after));
    }
    for (Engine engine : engines()) {
      TestDevice device;
      const DevicePtr data = device.upload(before);
      device.launch(engine, text, {.grid = {kBlocks}, .block = {kWarpSize}}, {data, mask});
      ASSERT_EQ(device.download<u64>(data, before.size()), after) << nameOf(engine) << '\n' << text;
    }
  }
}

TEST(Atomics, ApplyEachLaneInTurn) {
  Random random(1);
  for (const Form& form : kForms) {
    for (const Pattern& pattern : kPatterns) {
      for (Space space : {Space::Global, Space::Shared}) {
        for (bool generic : {false, true})
          ASSERT_NO_FATAL_FAILURE(check(random, form, pattern, space, generic));
      }
    }
  }
}

}  // namespace
}  // namespace margay::test
