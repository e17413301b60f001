// Where the elements are of a matrix that the tensor cores read from shared memory.
#pragma once

#include <array>
#include <bit>
#include <string>

#include "emulator/base/swizzle.h"
#include "emulator/ir/mma.h"

namespace margay::machine {

/// The matrix is A, or B transposed, so that a row is multiplied by a row. It is stored in lines,
/// which are its rows, or if it is `transposed` its columns. A line is made of 16-byte pieces.
/// Eight rows of 16 bytes are a tile, which is what one register of a warp holds.
struct SharedMatrix {
  static constexpr u32 kPieceBytes = 16;
  /// Addresses wrap around at this.
  static constexpr u32 kAddressRange = 1 << 18;

  u32 start = 0;
  u32 leading = 0, stride = 0;  ///< The descriptor's two byte offsets.
  u32 span = kPieceBytes;       ///< Of the swizzle.
  u32 baseOffset = 0;           ///< The swizzle starts at this 128-byte line of eight.
  bool transposed = false;
  u32 atom = kPieceBytes;  ///< What the swizzle keeps whole.
  /// Whether `leading` is the address at which a row goes on after the end of its 128-byte line.
  bool leadingIsAddress = false;

  /// From a descriptor of `wgmma`.
  static constexpr SharedMatrix ofHopper(u64 descriptor, bool transposed) {
    constexpr u32 kSpans[] = {kPieceBytes, 128, 64, 32};
    const auto bytes = [&](u32 low) {
      return static_cast<u32>(descriptor >> low) * kPieceBytes % kAddressRange;
    };
    return {bytes(0),
            bytes(16),
            bytes(32),
            kSpans[descriptor >> 62],
            static_cast<u32>(descriptor >> 49 & 7),
            transposed};
  }

  /// From a descriptor of `tcgen05`. Its span is 0 if the swizzle mode is invalid.
  static constexpr SharedMatrix ofBlackwell(u64 descriptor, bool transposed) {
    constexpr u32 kSpans[] = {kPieceBytes, 128, 128, 0, 64, 0, 32, 0};
    SharedMatrix matrix = ofHopper(descriptor, transposed);
    matrix.span = kSpans[descriptor >> 61];
    if (descriptor >> 61 == 1) matrix.atom *= 2;
    matrix.leadingIsAddress = (descriptor >> 52 & 1) != 0;
    return matrix;
  }

  /// The address of any piece of any line.
  constexpr u32 address(u32 line, u32 piece) const {
    const u32 lines = ir::kMmaTile * kPieceBytes / atom;
    return placed(groupStart(line / lines, piece) + line % lines * span);
  }

  /// The addresses of one piece of each of the eight lines from `8 * group` on, where the atom
  /// is a piece.
  constexpr std::array<u32, ir::kMmaTile> pieces(u32 group, u32 piece) const {
    const u32 first = groupStart(group, piece);
    std::array<u32, ir::kMmaTile> addresses{};
    for (u32 line = 0; line < ir::kMmaTile; ++line) addresses[line] = placed(first + line * span);
    return addresses;
  }

  /// The pieces of the tile that is `down` tiles below the first, and `across` beside it. Only
  /// elements of 16 bits may be transposed, as a tile of others is not made of whole pieces.
  constexpr std::array<u32, ir::kMmaTile> tile(u32 down, u32 across) const {
    return transposed ? pieces(across, down) : pieces(down, across);
  }

  /// Its fields, for a message.
  std::string describe() const;

 private:
  constexpr u32 groupStart(u32 group, u32 piece) const {
    const u32 along = piece * kPieceBytes;
    if (transposed && span == kPieceBytes) return start + group * leading + piece * stride;
    if (leadingIsAddress && start % span + along >= span)
      return leading + group * stride + (start % span + along - span);
    return start + group * stride + (along >> std::countr_zero(span)) * leading +
           (along & (span - 1));
  }

  constexpr u32 placed(u32 unswizzled) const {
    const u32 shift = baseOffset * 128;
    return (swizzled(unswizzled - shift, span, atom) + shift) % kAddressRange;
  }
};

}  // namespace margay::machine
