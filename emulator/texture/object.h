// What a texture or surface object refers to, and how it is to be sampled.
#pragma once

#include <memory>
#include <span>
#include <stdexcept>
#include <vector>

#include "emulator/ir/texture_mods.h"
#include "emulator/texture/format.h"

namespace margay::texture {

using ir::Geometry;

inline constexpr u32 kCubeFaces = 6;

/// Why an access cannot be made. Its text completes a sentence that starts with the thread.
class AccessError : public std::runtime_error {
 public:
  enum class Kind : u8 { OutOfBounds, Misaligned, Unsupported };

  AccessError(Kind kind, const std::string& text) : std::runtime_error(text), kind_(kind) {}
  Kind kind() const { return kind_; }

 private:
  Kind kind_;
};

/// One level of a mipmap: slices of rows of texels. Layers and faces are slices.
struct Level {
  Dim3 size;
  u64 rowPitch = 0;
  std::span<std::byte> bytes;  ///< Shorter than the texels, if a program overstated its memory.

  /// `count` bytes from byte `x` of a row. Throws AccessError if there is no such memory.
  std::byte* at(u64 x, u64 y, u64 slice, u32 count) const {
    const u64 offset = (slice * size.y + y) * rowPitch + x;
    if (offset + count > bytes.size()) {
      throw AccessError(AccessError::Kind::OutOfBounds,
                        "reached a texel past the end of the allocation beneath the texture");
    }
    return bytes.data() + offset;
  }
};

struct Storage {
  Geometry geometry = Geometry::Line;
  bool isBuffer = false;  ///< Linear memory, which only integer fetches can read.
  Format format;
  std::vector<Level> levels;          ///< At least one.
  std::shared_ptr<const void> owner;  ///< Keeps the levels' bytes valid.
};

enum class AddressMode : u8 { Wrap, Clamp, Mirror, Border };

struct Sampler {
  std::array<AddressMode, 3> addressModes{};  ///< Unnormalised, Wrap and Mirror act as Clamp.
  bool normalised = false;
  bool linear = false;  ///< Never for an integer format.
  bool linearBetweenLevels = false;
  bool seamless = false;
  bool anisotropic = false;
  Texel border{};  ///< As stored; see encodeBorder.
  float levelBias = 0;
  float minLevel = 0;
  float maxLevel = 0;
};

/// A texture or surface object.
struct Object {
  /// A blank one stands for either. It reads as zeros, and ignores writes.
  enum class Kind : u8 { Texture, Surface, Blank };

  Kind kind = Kind::Texture;
  Storage storage;
  Sampler sampler;
};

}  // namespace margay::texture
