// Reads the container in which nvcc stores a module's PTX and machine code.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "emulator/binary/code_target.h"

namespace margay::fatbin {

inline constexpr size_t kHeaderBytes = 16;

inline constexpr u64 kMaxContainerBytes = u64{4} << 30;
inline constexpr u64 kMaxImageBytes = u64{1} << 30;  ///< Once unpacked.
inline constexpr size_t kMaxImages = 65536;

struct Image {
  enum class Kind : u8 { Ptx, Cubin, Other };
  enum class Packing : u8 { Plain, Lz4, Zstd };

  Kind kind = Kind::Other;
  Packing packing = Packing::Plain;
  CodeTarget target;
  u32 ptxVersion = 0;  ///< 85 for PTX of ISA 8.5.
  size_t offset = 0;   ///< Of its entry, for messages.
  u64 unpackedBytes = 0;
  std::span<const std::byte> payload;
};

/// Whether these bytes, at least four, begin a fatbin.
bool hasMagic(std::span<const std::byte> bytes);
/// The size of the whole container, from its first kHeaderBytes. Throws CodeError.
size_t declaredSize(std::span<const std::byte> header);
/// The images, which point into `container`. Throws CodeError, with the offset of the damage.
std::vector<Image> read(std::span<const std::byte> container);
/// An image's bytes; PTX comes without its trailing NULs. Throws CodeError.
std::string unpack(const Image& image);

}  // namespace margay::fatbin
