#include "emulator/texture/surface.h"

#include <fmt/core.h>

#include <algorithm>

namespace margay::texture {

std::byte* locate(const Storage& surface, const SurfaceAccess& access) {
  const ir::SurfaceMods mods = access.mods;
  const Level& level = surface.levels[0];
  const s64 bytes = access.bytes;
  const s64 x = access.position[0] * (mods.formatted ? bytes : 1), y = access.position[1];
  const s64 slice = surface.geometry == Geometry::Volume ? s64{access.position[2]}
                                                         : static_cast<u16>(access.layer);
  if (x % bytes != 0) {
    throw AccessError(
        AccessError::Kind::Misaligned,
        fmt::format("used x = {}, which counts bytes and is not a multiple of {}", x, bytes));
  }
  if (!canAccess(surface.geometry, mods.geometry)) return nullptr;
  const s64 rowBytes = s64{level.size.x} * surface.format.bytes();
  const std::array<s64, 3> wanted{x, y, slice};
  const std::array<s64, 3> last{rowBytes / bytes * bytes - bytes, level.size.y - 1,
                                level.size.z - 1};
  std::array<s64, 3> at{};
  for (u32 i = 0; i < 3; ++i) at[i] = std::min(std::max<s64>(wanted[i], 0), last[i]);
  if (at[0] >= 0 && (at == wanted || mods.boundary == ir::Boundary::Clamp)) {
    return level.at(static_cast<u64>(at[0]), static_cast<u64>(at[1]), static_cast<u64>(at[2]),
                    access.bytes);
  }
  if (mods.boundary != ir::Boundary::Trap) return nullptr;
  throw AccessError(AccessError::Kind::OutOfBounds,
                    fmt::format("used byte {} of row {} of slice {}, outside a surface of {} bytes "
                                "by {} rows by {} slices",
                                x, y, slice, rowBytes, level.size.y, level.size.z));
}

}  // namespace margay::texture
