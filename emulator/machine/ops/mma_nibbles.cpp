// Products of packed E2M1s with block scales. Each sixteen are summed exactly, and then scaled.
#include <cstring>

#include "emulator/machine/ops/fragments.h"
#include "emulator/machine/ops/handlers.h"
#include "emulator/machine/x86/host_features.h"
#include "emulator/semantics/small_floats.h"

namespace margay::machine {
namespace {

using ir::kMmaTile;
using Row [[gnu::vector_size(kMmaTile * sizeof(float))]] = float;

constexpr u32 kPerWord = 8, kGroup = 16, kGroups = semantics::GroupSums().size();

/// One byte from each of some words of scales.
template <size_t N>
semantics::Scaled<N> scalesAt(ir::BlockScales type, std::array<u32, N> words, u32 byte) {
  const bool exponentOnly = type != ir::BlockScales::E4M3Per16;
  std::array<u32, N> floats{};
  for (size_t i = 0; i < N; ++i) {
    words[i] = words[i] >> 8 * byte & 0xff;
    floats[i] = exponentOnly ? semantics::kE4M3.one() : words[i] & 0x7f;
  }
  semantics::Scaled<N> scales(semantics::kE4M3, floats.data());
  for (size_t i = 0; exponentOnly && i < N; ++i) scales.scale(i, words[i]);
  return scales;
}

/// Twice the value of one element of each of eight words.
void decode(const u32* words, u32 index, float* halves) {
#pragma GCC unroll 1
  for (u32 i = 0; i < kMmaTile; ++i)
    halves[i] = static_cast<float>(semantics::halvesIn(words[i] >> 4 * index));
}

template <bool kSparse>
void nibbleProduct(const WarpOp& op) {
  Fragments<u32, 32> m(op);
  alignas(Row) std::array<semantics::Columns<float>, (kSparse ? 2 : 1) * kGroups * kGroup> b;
  for (u32 k = 0; k < b.size(); ++k) decode(m.b[k / kPerWord].data(), k % kPerWord, b[k].data());
  std::array<semantics::Scaled<m.kMaxRows>, kGroups> ofA;
  std::array<semantics::ScaledRow, kGroups> ofB;
  for (u32 group = 0; group < kGroups; ++group) {
    const u32 byte = group * m.form.scalesPerRow() / kGroups;
    ofA[group] = scalesAt(m.form.scales, m.scales.ofA, byte);
    ofB[group] = scalesAt(m.form.scales, m.scales.ofB, byte);
  }
  for (u32 row = 0; row < m.kMaxRows; ++row) {
    std::array<semantics::Columns<float>, kPerWord> a;
    for (u32 i = 0; i < kPerWord; ++i) decode(m.a[row].data(), i, a[i].data());
    // All of this is exact.
    std::array<Row, kGroups> quarters{};
#pragma GCC unroll 64
    for (u32 turn = 0; turn < kGroups * kGroup; ++turn) {
      const u32 group = turn % kGroups, k = group * kGroup + turn / kGroups;
      Row partner;
      std::memcpy(&partner, &b[kSparse ? m.template partner<4>(row, k) : k], sizeof partner);
      quarters[group] += a[k % kPerWord][k / kPerWord] * partner;
    }
    semantics::GroupSums groups;
    for (u32 group = 0; group < kGroups; ++group) {
#pragma GCC unroll 1
      for (u32 n = 0; n < kMmaTile; ++n) {
        groups[group].significands[n] =
            quarters[group][n] * (ofA[group].significands[row] / 4) * ofB[group].significands[n];
        groups[group].exponents[n] = ofA[group].exponents[row] + ofB[group].exponents[n];
      }
    }
    semantics::accumulateGroups(groups, m.sums[row]);
  }
  m.writeSums();
}

}  // namespace

Handler nibbleProductHandler(bool sparse) {
  return sparse ? vectorised<nibbleProduct<true>>() : vectorised<nibbleProduct<false>>();
}

}  // namespace margay::machine
