// The modifiers of the texture and surface ops, which travel in Mods::aux.
#pragma once

#include <bit>

#include "emulator/ir/op.h"

namespace margay::ir {

enum class Geometry : u8 { Line, Plane, Volume, Cube, LayeredLine, LayeredPlane, LayeredCube };

constexpr bool isLayered(Geometry geometry) { return geometry >= Geometry::LayeredLine; }

/// The geometry of one layer.
constexpr Geometry layerOf(Geometry geometry) {
  switch (geometry) {
    case Geometry::LayeredLine: return Geometry::Line;
    case Geometry::LayeredPlane: return Geometry::Plane;
    case Geometry::LayeredCube: return Geometry::Cube;
    default: return geometry;
  }
}

constexpr bool isCube(Geometry geometry) { return layerOf(geometry) == Geometry::Cube; }

/// How many coordinates name a point of one layer.
constexpr u32 axesOf(Geometry geometry) {
  const Geometry layer = layerOf(geometry);
  return layer == Geometry::Line ? 1 : layer == Geometry::Plane ? 2 : 3;
}

enum class LevelMode : u8 { Base, Explicit, Gradients };
enum class Boundary : u8 { Trap, Clamp, Zero };

/// Where each source of a texture op is. All are always there; those that do not apply are 0.
struct TextureSources {
  static constexpr u32 kHandle = 0, kLayer = 1, kPosition = 2, kLevel = 5, kOffset = 6,
                       kGradientX = 9, kGradientY = 12, kCount = 15;
};

/// Likewise for a surface op. The values that it writes follow.
struct SurfaceSources {
  static constexpr u32 kHandle = 0, kLayer = 1, kPosition = 2, kCount = 5;
};

/// The aux of a TextureSize whose handle may also be a surface's.
inline constexpr u32 kTextureOrSurface = 1;

struct alignas(u32) TextureMods {
  Geometry geometry = Geometry::Line;
  LevelMode level = LevelMode::Base;
  u8 channel = 0;       ///< The one that a gather reads.
  bool onCube = false;  ///< A cubemap's direction is already scaled, as machine code does it.
};

struct alignas(u32) SurfaceMods {
  Geometry geometry = Geometry::Line;
  Boundary boundary = Boundary::Trap;
  bool formatted = false;  ///< x counts texels, not bytes, and a store converts to their format.
  AtomicOp reduction = AtomicOp::Add;
};

}  // namespace margay::ir
