// The faces of a cubemap, in the order +x, -x, +y, -y, +z, -z.
#pragma once

#include <array>

#include "emulator/base/scalars.h"

namespace margay::texture {

using Vector = std::array<float, 3>;

/// A point of a face, in normalised coordinates.
struct FacePoint {
  u32 face = 0;
  float u = 0, v = 0;
};

struct FaceTexel {
  u32 face = 0;
  s32 x = 0, y = 0;
};

/// Scales a direction so that its longest component is 1.
Vector ontoCube(Vector direction);

/// Where a direction from the centre meets the cube.
FacePoint project(const Vector& point);

/// How far that point moves over its face, as (u, v, 0), when `step` is added to the direction.
Vector projectStep(const Vector& direction, const Vector& step);

/// The texel of the next face that stands for one just past a single edge of its own.
FaceTexel acrossEdge(FaceTexel texel, u32 size);

}  // namespace margay::texture
