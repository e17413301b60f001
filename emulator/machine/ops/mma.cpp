// Matrix products over a warp.
#include <limits>

#include "emulator/machine/ops/fragments.h"
#include "emulator/machine/ops/handlers.h"
#include "emulator/machine/x86/dense_products.h"
#include "emulator/machine/x86/host_features.h"
#include "emulator/semantics/float_ops.h"
#include "emulator/semantics/native_float.h"
#include "emulator/semantics/small_floats.h"

namespace margay::machine {
namespace {

using ir::Factor;
using ir::kMmaTile;
using semantics::Columns;
using semantics::kF16;
using semantics::kF32;

// ---- Integers and bits ----

template <u32 kBits>
void integerProduct(const WarpOp& op) {
  Fragments<u32, kBits> m(op);
  const auto valueOf = [](Factor type, u32 bits) {
    const u32 sign = ir::isSigned(type) ? 1U << (kBits - 1) : 0;
    return static_cast<s32>((bits ^ sign) - sign);
  };
  std::array<Columns<s32>, m.kMaxDepth> b;
  for (u32 k = 0; k < m.form.depth; ++k) {
    for (u32 n = 0; n < kMmaTile; ++n) b[k][n] = valueOf(m.form.b, m.b[k][n]);
  }
  for (u32 row = 0; row < m.form.rows; ++row) {
    Columns<s32> dot{};
    for (u32 k = 0; k < m.form.storedDepth(); ++k) {
      const s32 a = valueOf(m.form.a, m.a[row][k]);
      const Columns<s32>& partner = b[m.partner(row, k)];
      for (u32 n = 0; n < kMmaTile; ++n) dot[n] += a * partner[n];
    }
    for (u32 n = 0; n < kMmaTile; ++n) {
      using Limits = std::numeric_limits<s32>;
      const s64 sum = s64{static_cast<s32>(m.sums[row][n])} + dot[n];
      m.sums[row][n] = static_cast<u32>(
          op.mods().has(ir::kSatFinite) ? std::clamp<s64>(sum, Limits::min(), Limits::max()) : sum);
    }
  }
  m.writeSums();
}

void bitProduct(const WarpOp& op) {
  Fragments<u32, 32> m(op);
  for (u32 row = 0; row < m.form.rows; ++row) {
    for (u32 k = 0; k < m.form.depth / 32; ++k) {
      for (u32 n = 0; n < kMmaTile; ++n) {
        const u32 a = m.a[row][k], b = m.b[k][n];
        m.sums[row][n] += static_cast<u32>(std::popcount(m.form.exclusive ? a ^ b : a & b));
      }
    }
  }
  m.writeSums();
}

// ---- F64: a chain of fused multiply-adds that starts from C ----

template <bool kNearest>
void doubleProduct(const WarpOp& op) {
  Fragments<u64, 64> m(op);
  const auto fma = [&](u64 a, u64 b, u64 c) {
    if (!kNearest) return semantics::floatArithmetic(ir::Op::FFma, op.mods(), a, b, c);
    return std::bit_cast<u64>(semantics::ffma(std::bit_cast<double>(a), std::bit_cast<double>(b),
                                              std::bit_cast<double>(c)));
  };
  for (u32 row = 0; row < m.form.rows; ++row) {
    for (u32 k = 0; k < m.form.depth; ++k) {
      for (u32 n = 0; n < kMmaTile; ++n)
        m.sums[row][n] = fma(m.a[row][k], m.b[k][n], m.sums[row][n]);
    }
  }
  m.writeSums();
}

// ---- Narrow floats ----

void reformatSums(std::span<Columns<u32>> sums, semantics::FloatFormat to,
                  semantics::FloatFormat from) {
  for (Columns<u32>& row : sums) {
    for (u32& sum : row) sum = static_cast<u32>(semantics::reformat(to, from, sum));
  }
}

/// The bits of a factor in the format that the multipliers take.
template <Factor kType>
constexpr u32 multiplicand(u32 bits) {
  return kType == Factor::TF32 ? bits >> semantics::kTF32Shift : bits;
}

/// F16, BF16 and TF32. If C and D differ in type, the sum is in F32.
template <Factor kType>
void floatProduct(const WarpOp& op) {
  constexpr semantics::FloatFormat kFormat = kType == Factor::F16    ? kF16
                                             : kType == Factor::BF16 ? semantics::kBF16
                                                                     : semantics::kTF32;
  Fragments<u32, ir::bitsOf(kType)> m(op);
  const ir::Type c = op.mods().from, d = op.mods().type, type = c == d ? c : ir::Type::F32;
  if (c != type) reformatSums(m.sums, kF32, kF16);
  std::array<semantics::ScaledRow, m.kMaxDepth> b;
  for (u32 k = 0; k < m.form.depth; ++k) {
    for (u32& bits : m.b[k]) bits = multiplicand<kType>(bits);
    b[k] = {kFormat, m.b[k].data()};
  }
  for (u32 row = 0; row < m.form.rows; ++row) {
    semantics::Products<> products;
    products.count = m.form.storedDepth();
    std::array<u32, semantics::kMaxProducts> a{};
    for (u32 k = 0; k < products.count; ++k) {
      a[k] = multiplicand<kType>(m.a[row][k]);
      products.b[k] = &b[m.partner(row, k)];
    }
    products.a = {kFormat, a.data()};
    semantics::accumulate(type, products, m.sums[row]);
  }
  if (d != type) reformatSums(m.sums, kF16, kF32);
  m.writeSums();
}

u32 byteToHalf(Factor type, u32 bits) {
  static constexpr auto kE4M3Halves = [] {
    std::array<u16, 256> halves{};
    for (u32 i = 0; i < halves.size(); ++i)
      halves[i] = static_cast<u16>(semantics::reformat(kF16, semantics::kE4M3, i));
    return halves;
  }();
  return type == Factor::E4M3 ? kE4M3Halves[bits] : bits << 8;
}

/// Hopper widens 8-bit floats to F16 and sums, from zero, first the products of the low half of
/// each of A's registers and then those of the high half. An ordinary addition then brings in C.
void byteFloatProduct(const WarpOp& op) {
  Fragments<u32, 8> m(op);
  const ir::Mods add{.type = op.mods().type};
  std::array<semantics::ScaledRow, m.kMaxDepth> b;
  for (u32 k = 0; k < m.form.depth; ++k) {
    for (u32& bits : m.b[k]) bits = byteToHalf(m.form.b, bits);
    b[k] = {kF16, m.b[k].data()};
  }
  for (u32 row = 0; row < m.form.rows; ++row) {
    Columns<u32> dot{};
    for (u32 half = 0; half < 2; ++half) {
      semantics::Products<> products;
      products.count = m.form.storedDepth() / 2;
      std::array<u32, semantics::kMaxProducts> a{};
      for (u32 i = 0; i < products.count; ++i) {
        const u32 k = i / 2 * 4 + half * 2 + i % 2;
        a[i] = byteToHalf(m.form.a, m.a[row][k]);
        products.b[i] = &b[m.partner(row, k)];
      }
      products.a = {kF16, a.data()};
      semantics::accumulate(add.type, products, dot);
    }
    for (u32 n = 0; n < kMmaTile; ++n) {
      m.sums[row][n] = static_cast<u32>(
          semantics::floatArithmetic(ir::Op::FAdd, add, m.sums[row][n], dot[n], 0));
    }
  }
  m.writeSums();
}

/// Otherwise all the products of bytes are summed in one step, and each keeps so many bits.
template <s32 kBits>
void oneStepProduct(const WarpOp& op) {
  constexpr u32 kMostProducts = 32;
  Fragments<u32, 8> m(op);
  const bool scaled = m.form.scales != ir::BlockScales::None;
  const auto read = [](Factor type, u32* bytes, u32 count) {
    for (u32 i = 0; type > Factor::E5M2 && i < count; ++i)
      bytes[i] = semantics::asByteFloat(type, bytes[i]);
    return type == Factor::E5M2 ? semantics::kE5M2 : semantics::kE4M3;
  };
  std::array<semantics::ScaledRow, m.kMaxDepth> b;
  for (u32 k = 0; k < m.form.depth; ++k) {
    b[k] = {read(m.form.b, m.b[k].data(), kMmaTile), m.b[k].data()};
    for (u32 n = 0; scaled && n < kMmaTile; ++n) b[k].scale(n, m.scales.ofB[n] & 0xff);
  }
  for (u32 row = 0; row < m.form.rows; ++row) {
    semantics::Products<kMostProducts> products;
    products.count = m.form.storedDepth();
    std::fill(&m.a[row][products.count], &m.a[row][kMostProducts], 0);
    products.a = {read(m.form.a, m.a[row].data(), products.count), m.a[row].data()};
    for (u32 k = 0; scaled && k < kMostProducts; ++k) products.a.scale(k, m.scales.ofA[row] & 0xff);
    for (u32 k = 0; k < products.count; ++k) products.b[k] = &b[m.partner(row, k)];
    semantics::accumulate<kBits>(op.mods().type, products, m.sums[row]);
  }
  m.writeSums();
}

Handler byteFloatHandler(ir::ByteSums sums) {
  using namespace semantics::tensor_core;
  switch (sums) {
    case ir::ByteSums::Narrow: return vectorised<oneStepProduct<kNarrowFractionBits>>();
    case ir::ByteSums::Wide: return vectorised<oneStepProduct<kFractionBits>>();
    default: return vectorised<byteFloatProduct>();
  }
}

/// Null if the form has none.
Handler denseHandler(const ir::Mods& mods) {
  const auto form = ir::MmaForm::of(mods);
  if (!hostHasAvx2() || form.sparse || form.byQuadPairs()) return nullptr;
  switch (form.a) {
    case Factor::U8:
    case Factor::S8:
      return withWidestVectors([&](auto width) { return dense::byteProduct(width, mods); });
    case Factor::E4M3:
    case Factor::E5M2:
    case Factor::F16:
    case Factor::BF16:
    case Factor::TF32:
      return withWidestVectors([&](auto width) { return dense::floatProduct(width, mods); });
    case Factor::F64: return dense::doubleProduct(mods);
    default: return nullptr;
  }
}

}  // namespace

void dense::multiplyAnything(const WarpOp& op) { generalMmaHandler(op.mods())(op); }

Handler mmaHandler(const ir::Inst& inst) {
  const Handler dense = denseHandler(inst.mods);
  return dense != nullptr ? dense : generalMmaHandler(inst.mods);
}

Handler generalMmaHandler(const ir::Mods& mods) {
  const auto form = ir::MmaForm::of(mods);
  if (form.byQuadPairs()) return quadPairProduct;
  switch (form.a) {
    case Factor::B1: return vectorised<bitProduct>();
    case Factor::U4:
    case Factor::S4: return vectorised<integerProduct<4>>();
    case Factor::U8:
    case Factor::S8: return vectorised<integerProduct<8>>();
    case Factor::F4: return nibbleProductHandler(form.sparse);
    case Factor::E4M3:
    case Factor::E5M2:
    case Factor::E3M2:
    case Factor::E2M3:
    case Factor::E2M1: return byteFloatHandler(form.byteSums);
    case Factor::F16: return vectorised<floatProduct<Factor::F16>>();
    case Factor::BF16: return vectorised<floatProduct<Factor::BF16>>();
    case Factor::TF32: return vectorised<floatProduct<Factor::TF32>>();
    default:
      return mods.round == ir::Round::Nearest ? vectorised<doubleProduct<true>>()
                                              : doubleProduct<false>;
  }
}

}  // namespace margay::machine
