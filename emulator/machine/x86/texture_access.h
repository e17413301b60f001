// The accesses of sampler.h and surface.h for a whole warp at once, with the same bits. They need
// AVX2. Each declines what is rare or would throw, which the caller then does a lane at a time.
#pragma once

#include <optional>

#include "emulator/machine/x86/vector_width.h"
#include "emulator/texture/object.h"

namespace margay::texture::warp {

using Row = std::array<u32, kWarpSize>;

/// Rows of 32 values. Lanes outside `lanes` may hold anything, and get anything.
struct Request {
  Geometry geometry = Geometry::Line;
  LaneMask lanes = 0;
  const u32* layer = nullptr;
  std::array<const u32*, 3> position{};
  std::array<const u32*, 3> offset{};  ///< Not for surfaces.
};

struct alignas(64) Results {
  std::array<Row, 4> channels;
};

struct Unit {
  /// As texture::sample, in `level`. `fractions` has each lane's LevelChoice::fraction, or is null
  /// if all are 0.
  bool (*sample)(const Object& texture, const Request& request, u32 level, const u32* fractions,
                 Results& results);

  bool (*gather)(const Object& texture, const Request& request, u32 channel, Results& results);

  bool (*fetch)(const Storage& storage, const Request& request, std::optional<u32> level,
                Results& results);

  /// As texture::locate, for an access that is not formatted. Gives offsets into the first level's
  /// bytes, and returns the lanes whose access is not dropped.
  std::optional<LaneMask> (*locate)(const Storage& surface, const Request& request,
                                    ir::Boundary boundary, u32 bytes, Row& offsets);
};

const Unit& unit(machine::Avx2);
const Unit& unit(machine::Avx512);

/// That of the widest vectors which the host has.
inline const Unit& unit() {
  static const Unit kWidest = machine::withWidestVectors([](auto width) { return unit(width); });
  return kWidest;
}

}  // namespace margay::texture::warp
