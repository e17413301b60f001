// The shape and types of an Mma op, which travel in its mods.aux.
#pragma once

#include "emulator/ir/op.h"

namespace margay::ir {

/// The type of the elements of A or B. A float of 6 bits is at the bottom of a byte, and an E2M1 in
/// its middle. F4 is an E2M1 with no padding.
enum class Factor : u8 {
  B1,
  U4,
  S4,
  U8,
  S8,
  F4,
  E4M3,
  E5M2,
  E3M2,
  E2M3,
  E2M1,
  F16,
  BF16,
  TF32,
  F64
};

constexpr bool isFloat(Factor factor) { return factor >= Factor::F4; }
constexpr bool isSigned(Factor factor) { return factor == Factor::S4 || factor == Factor::S8; }

constexpr u32 bitsOf(Factor factor) {
  constexpr u32 kBits[] = {1, 4, 4, 8, 8, 4, 8, 8, 8, 8, 8, 16, 16, 32, 64};
  return kBits[static_cast<u8>(factor)];
}

/// How many elements of this width one register holds.
constexpr u32 perRegister(u32 bits) { return bits >= 32 ? 1 : 32 / bits; }

/// Every product has this many columns, and a register of the whole warp holds this many rows.
inline constexpr u32 kMmaTile = 8;
/// The consecutive lanes that share a row of A, C or D, or a column of B.
inline constexpr u32 kQuad = kWarpSize / kMmaTile;

/// How the products of floats of 8 bits and fewer are summed. docs/tensor-cores.md has the rules.
enum class ByteSums : u8 { ThroughHalves, Narrow, Wide };

/// From this architecture on, a warp's products of bytes have wide sums.
inline constexpr u32 kFirstWithWideSums = 120;

/// The type of the scales of A's rows and B's columns, and how many elements of a dense row share
/// one. A sparse product has as many scales, for twice the elements.
enum class BlockScales : u8 { None, E8Per32, E8Per16, E4M3Per16 };

/// D = A × B + C, where A is `rows` × `depth` and B is `depth` × 8.
struct MmaForm {
  u32 rows = 0;
  u32 depth = 0;
  Factor a = Factor::F16;
  Factor b = Factor::F16;
  bool sparse = false;      ///< A holds half of its elements, and one more source says which.
  u32 selector = 0;         ///< Which lanes of each quad supply that source.
  bool exclusive = false;   ///< Single bits are combined by xor, not and.
  bool aByColumns = false;  ///< These two apply only where `byQuadPairs`.
  bool bByRows = false;
  ByteSums byteSums = ByteSums::ThroughHalves;
  BlockScales scales = BlockScales::None;

  /// Volta's shape, in which each pair of quads computes a product of its own.
  constexpr bool byQuadPairs() const { return rows == kMmaTile && a == Factor::F16; }
  /// The number of elements that a row of A really holds.
  constexpr u32 storedDepth() const { return sparse ? depth / 2 : depth; }

  // The registers of each operand.
  constexpr u32 aCount() const { return registersFor(rows * storedDepth(), bitsOf(a)); }
  constexpr u32 bCount() const { return registersFor(depth * kMmaTile, bitsOf(b)); }
  constexpr u32 sumCount(Type type) const { return registersFor(rows * kMmaTile, bitsOf(type)); }
  /// The scales of A, those of B, and a word of ScaleSelectors.
  constexpr u32 scaleSources() const { return scales != BlockScales::None ? 3 : 0; }
  constexpr u32 scalesPerRow() const {
    return storedDepth() / (scales == BlockScales::E8Per32 ? 32 : 16);
  }
  constexpr u32 selectorCount() const { return sparse ? kQuad / metadataLanes() : 1; }
  /// How many lanes of a quad it takes to hold the metadata of the quad's two rows.
  constexpr u32 metadataLanes() const { return bitsOf(a) >= 16 ? aCount() / 2 : aCount(); }

  constexpr u32 encode() const {
    return rows | depth << 5 | u32{static_cast<u8>(a)} << 14 | u32{static_cast<u8>(b)} << 18 |
           u32{sparse} << 22 | selector << 23 | u32{exclusive} << 25 | u32{aByColumns} << 26 |
           u32{bByRows} << 27 | static_cast<u32>(byteSums) << 28 | static_cast<u32>(scales) << 30;
  }
  static constexpr MmaForm of(const Mods& mods) {
    const auto field = [&](u32 low, u32 bits) { return mods.aux >> low & ((1U << bits) - 1); };
    return {field(0, 5),
            field(5, 9),
            static_cast<Factor>(field(14, 4)),
            static_cast<Factor>(field(18, 4)),
            field(22, 1) != 0,
            field(23, 2),
            field(25, 1) != 0,
            field(26, 1) != 0,
            field(27, 1) != 0,
            static_cast<ByteSums>(field(28, 2)),
            static_cast<BlockScales>(field(30, 2))};
  }

 private:
  constexpr u32 registersFor(u32 elements, u32 bits) const {
    return elements * (byQuadPairs() ? kQuad : 1) / kWarpSize / perRegister(bits);
  }
};

/// Where the fields are that choose a register's first byte of scales, and the lanes of each quad
/// that supply it: a pair for two rows of A, and one for a column of B.
struct ScaleSelectors {
  static constexpr u32 kByteA = 0, kLanesA = 2, kByteB = 3, kLaneB = 5;
};

/// Sixteen elements of 4 or 6 bits may be packed at the start of 16 bytes of shared memory.
enum class Packing : u8 { None, Bits4, Bits6 };

/// Of a LoadMatrix or a StoreMatrix.
struct MatrixMove {
  bool transposed = false;
  bool ofBytes = false;  ///< What it transposes is bytes, not elements of 16 bits.
  Packing packing = Packing::None;

  /// For each matrix.
  constexpr u32 registersOfLoad() const { return transposed && ofBytes ? 2 : 1; }
};

/// Whether tensor cores have a product of this form, from a C of mods.from to a D of mods.type.
bool isMma(const Mods& mods);

}  // namespace margay::ir
