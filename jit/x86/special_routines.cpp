#include "jit/x86/special_routines.h"

#include "emulator/semantics/special_functions.h"
#include "jit/run/code_pages.h"
#include "jit/x86/wide_trace.h"

namespace margay::jit::x86 {
namespace {

namespace special = semantics::special;
using Places = WideTrace::Places;
using Mask = WideTrace::Value;
using Kind = WideTrace::Kind;

constexpr u32 kLanes = WideTrace::kLanes;

/// As special::PortableHost.
struct TracingHost {
  using Ints = Wide<s32>;
  using Words = Wide<u32>;
  using Floats = Wide<float>;

  static Words all(u32 x) { return x; }
  /// A trace has no branches of its own.
  static bool any(Mask /*holds*/) { return true; }
  static Words select(Mask holds, Words a, Words b) {
    const auto emit = [](Assembler& as, const Places& p) {
      as.vpblendmd(p.result | p.mask, p.first, p.last);
    };
    return Words(holds.trace->step(emit, b.value, a.value, Kind::Plain, holds));
  }
  static Words min(Words a, Words b) { return Words::binary(&Assembler::vpminud, a, b); }
  static Words max(Words a, Words b) { return Words::binary(&Assembler::vpmaxud, a, b); }
  static Ints max(Ints a, Ints b) { return Ints::binary(&Assembler::vpmaxsd, a, b); }

  template <class To>
  static To unary(WideTrace::Value x, WideTrace::Emit emit, Kind kind = Kind::Plain) {
    return To(x.trace->step(std::move(emit), x, {}, kind));
  }
  static Floats toFloats(Ints x) {
    return unary<Floats>(x.value,
                         [](Assembler& as, const Places& p) { as.vcvtdq2ps(p.result, p.first); });
  }
  static Ints toInts(Floats x) {
    return unary<Ints>(x.value,
                       [](Assembler& as, const Places& p) { as.vcvttps2dq(p.result, p.first); });
  }

  /// With a last source that is a whole vector in memory.
  static Words withVector(Words::Binary op, Words x, auto wordAt) {
    std::array<u32, kLanes> words{};
    for (u32 i = 0; i < kLanes; ++i) words[i] = wordAt(i);
    const size_t at = x.value.trace->addTable(words);
    return unary<Words>(x.value, [=](Assembler& as, const Places& p) {
      (as.*op)(p.result, p.first, as.ptr[as.rdx + at]);
    });
  }
  static Ints shortProduct(Ints a, Ints b) { return Ints::binary(&Assembler::vpmaddwd, a, b); }
  template <u32 kByte>
  static Words spread(Words x) {
    return withVector(&Assembler::vpshufb, x,
                      [](u32 i) { return (i % 4 * 4 + kByte) * 0x0101'0101; });
  }
  static Ints byteProducts(Words a, Words b) {
    const Words sums = Words::binary(&Assembler::vpmaddubsw, a, b);
    const Words highs = Words::shift(&Assembler::vpsrlw, nullptr, sums, 8);
    return Ints(withVector(&Assembler::vpmaddwd, highs, [](u32) { return 0x1'0001U; }));
  }

  /// A permute reads two vectors. `upper` has a mask for each further bit of the indices.
  static Words among(std::span<const u32> entries, Words indices, std::span<const Mask> upper) {
    if (!upper.empty()) {
      const size_t half = entries.size() / 2;
      const Words low = among(entries.first(half), indices, upper.subspan(1));
      return select(upper[0], among(entries.last(half), indices, upper.subspan(1)), low);
    }
    const size_t at = indices.value.trace->addTable(entries);
    const auto emit = [at](Assembler& as, const Places& p) {
      as.vmovdqa32(p.result, as.ptr[as.rdx + at]);
      as.vpermt2d(p.result, p.first, as.ptr[as.rdx + at + kLanes * sizeof(u32)]);
    };
    return unary<Words>(indices.value, emit, Kind::Early);
  }

  template <size_t kSize>
  static special::Coefficients<TracingHost> read(const special::Table<kSize>& table,
                                                 Words indices) {
    const auto test = [](Assembler& as, const Places& p) { as.vptestmd(p.mask, p.first, p.last); };
    std::vector<Mask> upper;
    for (u32 bit = kSize / 2; bit >= 2 * kLanes; bit /= 2)
      upper.push_back(
          indices.value.trace->step(test, indices.value, all(bit).value, Kind::Compare));
    const auto column = [&](auto field) {
      std::array<u32, kSize> entries{};
      for (size_t i = 0; i < kSize; ++i)
        entries[i] = static_cast<u32>(std::invoke(field, table.rows[i]));
      return Ints(among(entries, indices, upper));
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

using Words = TracingHost::Words;

void addReturn(WideTrace& trace, Words first, Words second) {
  const auto emit = [](Assembler& as, const Places& p) {
    as.vmovdqa32(Xbyak::Zmm(WideTrace::kFirstRegister), p.first);
    as.vmovdqa32(Xbyak::Zmm(WideTrace::kFirstRegister + 1), p.last);
    as.ret();
  };
  trace.step(emit, first.value, second.value);
}

template <class Function>
void emitRoutine(Assembler& assembler, std::vector<u32>& constants) {
  WideTrace trace(constants);
  const Words x(trace.input(0)), y(trace.input(1));
  const Words first = Function::ordinary(x), second = Function::ordinary(y);
  const size_t strand = trace.size() / 2;
  const Words key = Function::keyOf(x);
  const Mask exceptional = TracingHost::max(key, Function::keyOf(y)) >= Function::kLimit;
  const AsmLabel cold = assembler.newAsmLabel();
  const auto branch = [=](Assembler& as, const Places& p) {
    as.kortestw(p.mask, p.mask);
    as.jumpIf(Condition::NotEqual, as.getSize(), cold);
  };
  trace.step(branch, {}, {}, Kind::Plain, exceptional);
  addReturn(trace, first, second);

  trace.step([=](Assembler& as, const Places&) { as.locate(cold); }, {}, {});
  using Unit = special::Unit<TracingHost>;
  const Words mended = Unit::mended<Function>(x, first);
  addReturn(trace, mended, Unit::mended<Function>(y, second));
  trace.emit(assembler, strand);
}

/// The code of every routine, and then their constants.
class Routines {
 public:
  Routines() {
    Assembler assembler(size_t{1} << 15);
    Xbyak::Label constantsStart;
    std::vector<u32> constants;
    for (u32 which = 0; which < starts_.size(); ++which) {
      assembler.align(64);
      starts_[which] = assembler.getSize();
      assembler.lea(assembler.rdx, assembler.ptr[assembler.rip + constantsStart]);
      special::Unit<TracingHost>::with(
          static_cast<ir::Approximation>(which),
          [&]<class Function>(Function) { emitRoutine<Function>(assembler, constants); });
    }
    assembler.align(64);
    assembler.L(constantsStart);
    for (const u32 word : constants) assembler.dd(word);
    assembler.linkJumps();
    assembler.ready();
    code_.install({assembler.getCode(), assembler.getSize()});
  }

  const void* find(ir::Approximation which) const {
    return code_.data() + starts_[static_cast<size_t>(which)];
  }

 private:
  CodePages code_;
  std::array<size_t, static_cast<size_t>(ir::Approximation::UpperRsqrt) + 1> starts_{};
};

}  // namespace

const void* specialRoutine(ir::Approximation which) {
  // Never destroyed: kernels may run while the program exits.
  static const Routines& routines = *new Routines;
  return routines.find(which);
}

}  // namespace margay::jit::x86
