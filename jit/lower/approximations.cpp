// The approximate instructions. With AVX-512 their steps are emitted in line, and read their tables
// with permutes. With AVX2, one call serves the whole warp.
#include <functional>

#include "emulator/semantics/special_functions.h"
#include "jit/lower/calls.h"
#include "jit/lower/traced_words.h"

namespace margay::jit {
namespace {

namespace special = semantics::special;

/// As special::PortableHost.
struct TracingHost {
  using Ints = Traced<s32>;
  using Words = Traced<u32>;
  using Floats = Traced<float>;
  static constexpr u32 kLanes = kMostSliceLanes;

  static Words all(u32 x) { return x; }
  /// A trace has no branches of its own.
  static bool any(TracedValue /*holds*/) { return true; }
  static Words select(TracedValue holds, Words x, Words y) {
    Builder& b = *holds.b;
    return {b, b.blend(4, holds.bits, x.value.in(b), y.value.in(b))};
  }
  static Words min(Words x, Words y) { return Words::binary(Code::vpminud, x, y); }
  static Words max(Words x, Words y) { return Words::binary(Code::vpmaxud, x, y); }
  static Ints max(Ints x, Ints y) { return Ints::binary(Code::vpmaxsd, x, y); }
  static Floats toFloats(Ints x) {
    return {*x.value.b, x.value.b->vector(Code::vcvtdq2ps, x.value.bits)};
  }
  static Ints toInts(Floats x) {
    return {*x.value.b, x.value.b->vector(Code::vcvttps2dq, x.value.bits)};
  }
  static Ints shortProduct(Ints x, Ints y) { return Ints::binary(Code::vpmaddwd, x, y); }
  template <u32 kByte>
  static Words spread(Words x) {
    Builder& b = *x.value.b;
    return Words::binary(Code::vpshufb, x,
                         {b, b.wordsOf([](u32 i) { return (i % 4 * 4 + kByte) * 0x0101'0101; })});
  }
  static Ints byteProducts(Words x, Words y) {
    const Words sums = Words::binary(Code::vpmaddubsw, x, y);
    return shortProduct(Ints(Words::shift(Code::vpsrlw, Code::vpsrlw, sums, 8)), 0x1'0001);
  }

  /// A permute reads two vectors. `upper` has a predicate for each further bit of the indices.
  static Reg among(Builder& b, std::span<const u32> entries, Reg indices,
                   std::span<const Reg> upper) {
    const size_t half = entries.size() / 2;
    if (upper.empty()) {
      return b.permuteTwo(indices, b.wordsOf([&](u32 i) { return entries[i]; }),
                          b.wordsOf([&](u32 i) { return entries[half + i]; }));
    }
    const Reg low = among(b, entries.first(half), indices, upper.subspan(1));
    return b.blend(4, upper[0], among(b, entries.last(half), indices, upper.subspan(1)), low);
  }

  template <size_t kSize>
  static special::Coefficients<TracingHost> read(const special::Table<kSize>& table,
                                                 Words position) {
    Builder& b = *position.value.b;
    const Reg indices = position.value.bits;
    std::vector<Reg> upper;
    for (u32 bit = kSize / 2; bit >= 2 * kLanes; bit /= 2)
      upper.push_back(compareInts(b, 4, Condition::Overlap, indices, b.splat(bit)));
    const auto column = [&](auto field) {
      std::array<u32, kSize> entries{};
      for (size_t i = 0; i < kSize; ++i)
        entries[i] = static_cast<u32>(std::invoke(field, table.rows[i]));
      return Ints(b, among(b, entries, indices, upper));
    };
    using special::Segment;
    const auto packs = [](const Segment& row) {
      return row.linear == row.linear << 13 >> 14 << 1 &&
             row.quadratic == row.quadratic << 18 >> 18;
    };
    if (upper.size() < 2 || !std::ranges::all_of(table.rows, packs))
      return {column(&Segment::constant), column(&Segment::linear), column(&Segment::quadratic)};
    // In a long table, unpacking two coefficients is quicker than reading another column.
    const Ints both = column(
        [](const Segment& row) { return row.quadratic << 18 | (row.linear >> 1 & 0x3'ffff); });
    return {column(&Segment::constant), both << 14 >> 13, both >> 18};
  }
};

using Unit = special::Unit<TracingHost>;

template <class Function>
Slices emitSteps(Lowering& l, const Slices& operands) {
  using Words = TracingHost::Words;
  Builder& b = l.b;
  const auto operand = [&](u32 s) { return Words(b, operands[s].low); };
  // A flat operand has one vector in all its slices.
  const u32 distinct = operands[0] == operands[1] ? 1 : l.geometry.slices;
  Slices results;
  Words greatest = 0U;
  // The steps are one long chain, so the slices take turns.
  std::array<std::vector<x86::Inst>, kMaxSlices> steps;
  for (u32 s = 0; s < distinct; ++s) {
    b.setSlice(s);
    std::vector<x86::Inst>* here = b.appendTo(&steps[s]);
    b.move(results[s].low = b.newVector(), Function::ordinary(operand(s)).value.bits);
    b.appendTo(here);
    const Words key = Function::keyOf(operand(s));
    greatest = s == 0 ? key : TracingHost::max(greatest, key);
  }
  for (size_t step = 0; step < steps[0].size() * distinct; ++step) {
    b.setSlice(static_cast<u32>(step % distinct));
    b.emit(steps[step % distinct][step / distinct]);
  }
  b.setSlice(0);
  const Label exceptional = b.newLabel(), done = b.newLabel();
  b.branchIfAny((greatest >= Function::kLimit).bits, exceptional);
  b.mark(exceptional, true);
  for (u32 s = 0; s < distinct; ++s)
    b.move(results[s].low, Unit::mended<Function>(operand(s), {b, results[s].low}).value.bits);
  b.jump(done);
  b.mark(done);
  if (distinct == 1) results.fill(results[0]);
  return results;
}

Slices approximate(Lowering& l, ir::Approximation which, const Slices& operands) {
  if (l.b.hasMasks())
    return Unit::with(which,
                      [&]<class Function>(Function) { return emitSteps<Function>(l, operands); });
  const Pointer row = x86::inContext(l.native.contextRows);
  storeRow(l, row, operands);
  l.b.emit({.code = Code::SpecialFunction, .imm = static_cast<s64>(which)});
  return loadRow(l, row, false);
}

}  // namespace

void lowerApproximation(Lowering& l, ValueId id) {
  const Node& node = l.graph[id];
  const Slices results =
      approximate(l, node.mods.as<ir::Approximation>(), l.values.slicesFor(id, node.args[0]));
  if (!l.shapes[id].isFlat()) return l.values.defineSlices(id, results);
  std::array<Reg, kMaxSlices> bases{};
  for (u32 i = 0; i < l.values.baseCount(id); ++i)
    bases[i] = results[l.geometry.firstSliceOf(i)].low;
  l.values.defineSlices(id, l.flatSlices(id, bases));
}

}  // namespace margay::jit
