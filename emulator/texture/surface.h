// Where a surface op's coordinates lead.
#pragma once

#include "emulator/texture/sampler.h"

namespace margay::texture {

struct SurfaceAccess {
  ir::SurfaceMods mods;
  u32 layer = 0;
  Indices position{};
  u32 bytes = 1;  ///< A power of two.
};

/// Any other access is dropped, whatever its boundary mode.
constexpr bool canAccess(Geometry surface, Geometry instruction) {
  if (instruction == Geometry::Volume) return surface == Geometry::Volume;
  return (ir::axesOf(surface) == 1) == (ir::axesOf(instruction) == 1);
}

/// The bytes to read or write, or null if the access is dropped. Throws AccessError.
std::byte* locate(const Storage& surface, const SurfaceAccess& access);

}  // namespace margay::texture
