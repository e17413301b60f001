// One example of each of the GPU's rules that IEEE 754 or C++ would not lead one to expect.
// tests/conformance checks them in bulk.
#include "emulator/semantics/evaluate.h"

#include <gtest/gtest.h>

namespace margay::semantics {
namespace {

using namespace ir;
using enum Type;

constexpr u64 kQuiet = 0x7ff8000000000001, kSignalling = 0xfff0000000000002;
constexpr u64 kQuieted = 0xfff8000000000002, kOne = 0x3ff0000000000000;

struct Example {
  const char* rule;
  Op op;
  Mods mods;
  std::array<u64, 3> sources;
  u64 result;
};

constexpr Mods with(Type type, u16 flags) { return {.type = type, .flags = flags}; }

constexpr Example kExamples[] = {
    {"division by zero", Op::Div, {S32}, {7, 0}, 0xffffffff},
    {"remainder of division by zero", Op::Rem, {U64}, {7, 0}, ~u64{0}},
    {"a quotient that overflows", Op::Div, {S32}, {0x80000000, 0xffffffff}, 0x80000000},
    {"its remainder", Op::Rem, {S64}, {u64{1} << 63, ~u64{0}}, 0},
    {"a long left shift", Op::Shl, {U32}, {1, 32}, 0},
    {"a long arithmetic shift", Op::Shr, {S32}, {0x80000000, 256}, 0xffffffff},
    {"a replicated sign", Op::Permute, {U32}, {0x80017f02, 0x05, 0x4b93}, 0x05ff0080},
    {"the second set bit downwards", Op::NthSetBit, {U32}, {0b10110, 4, 0xfffffffe}, 2},
    {"an F32 NaN", Op::FNeg, {F32}, {0xffc00001}, 0x7fffffff},
    {"an invalid F64 operation", Op::FSqrt, {F64}, {kOne | u64{1} << 63}, 0xfff8000000000000},
    {"the second F64 NaN wins", Op::FSub, {F64}, {kQuiet, kSignalling}, kQuieted},
    {"but not in division", Op::FDiv, {F64}, {kQuiet, kSignalling}, kQuiet},
    {"the addend's beats the first", Op::FFma, {F64}, {kQuiet, kOne, kSignalling}, kQuieted},
    {"an F64 NaN keeps its sign", Op::FAbs, {F64}, {kSignalling}, kQuieted},
    {"a tiny product rounds up", Op::FMul, {F32}, {0x3f7fffff, 0x00800000}, 0x00800000},
    {"unless it is flushed", Op::FMul, with(F32, kFtz), {0x3f7fffff, 0x00800000}, 0},
    {"a saturated NaN", Op::FAdd, with(F16x2, kSat), {0x7e00'4000, 0}, 0x0000'3c00},
    {"a saturated -0", Op::FMul, with(F32, kSat), {0x80000000, 0x3f800000}, 0},
    {"relu keeps a NaN", Op::FFma, with(BF16x2, kRelu), {0xffc0'bf80, 0x3f80'3f80}, 0x7fff'0000},
    {"-0 is less than +0", Op::FMin, {F32}, {0, 0x80000000}, 0x80000000},
    {"a NaN loses", Op::FMax, {F32}, {0x7f800001, 0xbf800000}, 0xbf800000},
    {"or wins", Op::FMax, with(F32, kPropagateNan), {0x7f800001, 0xbf800000}, 0x7fffffff},
    {"signs combine", Op::FMax, with(F16, kXorSignAbs), {0xbc00, 0x4000}, 0xc000},
    {"NaN to a word", Op::Convert, {S32, F32}, {0x7fc00000}, 0},
    {"NaN to 64 bits", Op::Convert, {U64, F32}, {0x7fc00000}, u64{1} << 63},
    {"an F64 NaN to a byte", Op::Convert, {S8, F64}, {kQuiet}, 0xffffff80},
    {"out of range", Op::Convert, {U16, F32}, {0x7f800000}, 0xffff},
    {"a payload that widens", Op::Convert, {F64, F16}, {0xfc01}, 0xfff8040000000000},
    {"FP8 overflow",
     Op::Convert,
     {.type = E4M3, .from = F32, .flags = kSatFinite},
     {0xff800000},
     0xfe},
};

TEST(Evaluate, FollowsTheGpu) {
  for (const auto& [rule, op, mods, sources, result] : kExamples) {
    EXPECT_EQ(evaluate(op, mods, sources[0], sources[1], sources[2]), result) << rule;
  }
}

constexpr Mods atomic(AtomicOp op, Type type, Space space = Space::Global) {
  return {.type = type, .space = space, .aux = static_cast<u32>(op)};
}

TEST(Combine, AddsFloatsAsEachSpaceDoes) {
  EXPECT_EQ(combine(atomic(AtomicOp::Add, F32), 1, 1, 0), 0U);
  EXPECT_EQ(combine(atomic(AtomicOp::Add, F32, Space::Shared), 1, 1, 0), 2U);
  EXPECT_EQ(combine(atomic(AtomicOp::Add, F16), 1, 1, 0), 2U);
  EXPECT_EQ(combine(atomic(AtomicOp::Add, F64), kQuiet, kSignalling, 0), kSignalling);
  EXPECT_EQ(combine(atomic(AtomicOp::Add, F64, Space::Shared), kSignalling, kQuiet, 0), kQuieted);
}

TEST(Combine, CountersWrapAtTheirLimit) {
  EXPECT_EQ(combine(atomic(AtomicOp::Inc, U32), 4, 5, 0), 5U);
  EXPECT_EQ(combine(atomic(AtomicOp::Inc, U32), 5, 5, 0), 0U);
  EXPECT_EQ(combine(atomic(AtomicOp::Dec, U32), 0, 5, 0), 5U);
  EXPECT_EQ(combine(atomic(AtomicOp::Dec, U32), 9, 5, 0), 5U);
}

}  // namespace
}  // namespace margay::semantics
