// The handlers that take a warp at once give what the reference gives a lane at a time.
#include <gtest/gtest.h>

#include "emulator/machine/ops/textures.h"
#include "emulator/machine/rows.h"
#include "emulator/machine/x86/host_features.h"
#include "emulator/machine/x86/texture_access.h"
#include "tests/emulator/texture/random_objects.h"
#include "tests/support/lone_op.h"

namespace margay::test {
namespace {

using ir::Op;
using ir::RegClass;
using ir::SurfaceSources;
using ir::TextureSources;
using texture::Object;
using Reference = void (*)(const machine::WarpOp&, LaneMask);

constexpr u32 kObjects = 1500, kWarps = 4;

struct Outcome {
  std::vector<u64> results;
  std::string fault;
  friend bool operator==(const Outcome&, const Outcome&) = default;
};

/// Runs the engines' handler if there is no `reference`.
Outcome outcomeOf(LoneOp& op, LaneMask lanes, Reference reference = nullptr) {
  try {
    if (reference == nullptr) return {op.run(lanes), ""};
    return {op.run([&](const machine::WarpOp& warp) { reference(warp, lanes); }, lanes), ""};
  } catch (const machine::Fault& fault) {
    return {{}, fault.what()};
  }
}

LaneMask randomLanes(Random& random) {
  const auto some = static_cast<LaneMask>(random.next());
  return random.pick<LaneMask>({kAllLanes, kAllLanes, some | 1 << 9, (some & 0xff00) | 1 << 9});
}

ir::Geometry geometryFor(Random& random, const texture::Storage& storage) {
  return random.oneIn(10) ? static_cast<ir::Geometry>(random.below(7)) : storage.geometry;
}

std::vector<RegClass> handleAnd(size_t words) {
  std::vector<RegClass> classes(1 + words, RegClass::B32);
  classes[0] = RegClass::B64;
  return classes;
}

void setTextureSources(Random& random, LoneOp& op, const Object& object, bool integers) {
  const Dim3 size = object.storage.levels[0].size;
  const bool inRow = random.oneIn(4), offsets = random.oneIn(3), oneLevel = random.oneIn(2);
  const u32 start = random.below(size.x), seed = random.below(1000);
  for (u32 lane = 0; lane < kWarpSize; ++lane) {
    op.setSource(TextureSources::kLayer, lane, inRow ? 0 : randomIndex(random, size.z));
    for (u32 axis = 0; axis < 3; ++axis) {
      const auto length = static_cast<float>(size[axis]);
      const float extent = object.sampler.normalised ? 1 : length;
      const u32 index = axis == 0 ? start + lane : 0;
      const u32 centre = std::bit_cast<u32>((static_cast<float>(index) + 0.5F) / length * extent);
      op.setSource(TextureSources::kPosition + axis, lane,
                   inRow      ? (integers ? index : centre)
                   : integers ? randomIndex(random, size[axis])
                              : randomCoordinate(random, size[axis], extent));
      op.setSource(TextureSources::kOffset + axis, lane, offsets && !inRow ? random.next() : 0);
      for (const u32 first : {TextureSources::kGradientX, TextureSources::kGradientY}) {
        const float step = static_cast<float>(random.below(400)) / 100 / length;
        op.setSource(first + axis, lane, std::bit_cast<u32>(step));
      }
    }
    const u32 level = (oneLevel ? seed : random.below(1000)) % (integers ? 4 : 30);
    op.setSource(TextureSources::kLevel, lane,
                 integers ? level : std::bit_cast<u32>(static_cast<float>(level) / 10));
  }
}

void compareTextureOp(Op which, Reference reference) {
  u32 finished = 0;
  for (u32 seed = 0; seed < kObjects; ++seed) {
    Random random(seed);
    const auto object = std::make_shared<Object>(randomTexture(random));
    const auto other = random.oneIn(8) ? std::make_shared<Object>(randomTexture(random)) : object;
    const auto level = static_cast<ir::LevelMode>(random.below(which == Op::TextureSample ? 3 : 2));
    const ir::TextureMods mods{geometryFor(random, object->storage), level,
                               static_cast<u8>(random.below(4))};
    LoneOp op(which, {.aux = ir::toAux(mods)}, std::vector(4, RegClass::B32),
              handleAnd(TextureSources::kCount - 1));
    op.cluster.textures = {{1, object}, {2, other}};
    for (u32 warp = 0; warp < kWarps; ++warp) {
      for (u32 lane = 0; lane < kWarpSize; ++lane)
        op.setSource(TextureSources::kHandle, lane, other == object ? 1 : 1 + random.below(2));
      setTextureSources(random, op, *object, which == Op::TextureFetch);
      const LaneMask lanes = randomLanes(random);
      const Outcome expected = outcomeOf(op, lanes, reference), actual = outcomeOf(op, lanes);
      // Lanes go by object and by level, so another of those that fault may be named.
      ASSERT_EQ(actual.fault.empty(), expected.fault.empty()) << "seed " << seed;
      for (size_t i = 0; i < expected.results.size(); ++i)
        ASSERT_EQ(actual.results[i], expected.results[i]) << "seed " << seed << ", value " << i;
      finished += expected.fault.empty() ? 1 : 0;
    }
  }
  EXPECT_GT(finished, kObjects * kWarps * 8 / 10);
}

TEST(WholeWarp, Samples) { compareTextureOp(Op::TextureSample, machine::sampleTexture); }
TEST(WholeWarp, Gathers) { compareTextureOp(Op::TextureGather, machine::gatherTexture); }
TEST(WholeWarp, Fetches) { compareTextureOp(Op::TextureFetch, machine::fetchTexture); }

void setSurfacePositions(Random& random, LoneOp& op, const texture::Storage& storage, u32 bytes) {
  const Dim3 size = storage.levels[0].size;
  const bool inside = random.oneIn(2), aligned = !random.oneIn(10);
  const auto index = [&](u32 count) {
    return inside ? random.below(count) : randomIndex(random, count);
  };
  for (u32 lane = 0; lane < kWarpSize; ++lane) {
    const u32 x = index(size.x * storage.format.bytes());
    op.setSource(SurfaceSources::kHandle, lane, 1);
    op.setSource(SurfaceSources::kLayer, lane, index(size.z));
    op.setSource(SurfaceSources::kPosition, lane, aligned ? x / bytes * bytes : x);
    op.setSource(SurfaceSources::kPosition + 1, lane, index(size.y));
    op.setSource(SurfaceSources::kPosition + 2, lane, index(size.z));
  }
}

TEST(WholeWarp, LoadsAndStores) {
  u32 finished = 0;
  for (u32 seed = 0; seed < 2 * kObjects; ++seed) {
    Random random(seed);
    const auto surface =
        std::make_shared<Object>(Object{Object::Kind::Surface, randomImage(random, true), {}});
    const bool stores = random.oneIn(2);
    const ir::Type type = random.pick({ir::Type::U8, ir::Type::U16, ir::Type::U32, ir::Type::U64});
    const u32 count = 1U << random.below(type == ir::Type::U64 ? 2 : 3);
    const ir::SurfaceMods mods{geometryFor(random, surface->storage),
                               static_cast<ir::Boundary>(random.below(3))};
    const std::vector values(count, ir::classOf(type));
    std::vector<RegClass> srcs = handleAnd(SurfaceSources::kCount - 1);
    if (stores) srcs.insert(srcs.end(), values.begin(), values.end());
    LoneOp op(stores ? Op::SurfaceStore : Op::SurfaceLoad, {.type = type, .aux = ir::toAux(mods)},
              stores ? std::vector<RegClass>{} : values, srcs);
    op.cluster.textures = {{1, surface}};
    setSurfacePositions(random, op, surface->storage, count * ir::bitsOf(type) / 8);
    for (u32 i = 0; stores && i < count * kWarpSize; ++i)
      op.setSource(SurfaceSources::kCount + i / kWarpSize, i % kWarpSize, random.next());

    const std::span<std::byte> bytes = surface->storage.levels[0].bytes;
    const auto contents = [&] {
      return std::string(reinterpret_cast<const char*>(bytes.data()), bytes.size());
    };
    const std::string before = contents();
    const LaneMask lanes = randomLanes(random);
    const Outcome expected =
        outcomeOf(op, lanes, stores ? machine::storeSurface : machine::loadSurface);
    const std::string after = contents();
    std::memcpy(bytes.data(), before.data(), before.size());
    ASSERT_TRUE(outcomeOf(op, lanes) == expected) << "seed " << seed;
    ASSERT_TRUE(contents() == after) << "seed " << seed;
    finished += expected.fault.empty() ? 1 : 0;
  }
  EXPECT_GT(finished, kObjects);
}

TEST(WholeWarp, TakesEveryFormatAndAddressMode) {
  if (!machine::hostHasAvx2()) GTEST_SKIP() << "the host lacks AVX2";
  const texture::warp::Row zeros{};
  const std::array rows{zeros.data(), zeros.data(), zeros.data()};
  for (u32 seed = 0; seed < 300; ++seed) {
    Random random(seed);
    const Object object = randomTexture(random);
    const texture::Storage& storage = object.storage;
    const texture::Level& level = storage.levels[0];
    const bool whole = level.bytes.size() == level.rowPitch * level.size.y * level.size.z;
    if (ir::isCube(storage.geometry) || !whole || level.bytes.size() < 4) continue;
    const texture::warp::Request request{storage.geometry, kAllLanes, zeros.data(), rows, rows};
    texture::warp::Results results;
    EXPECT_TRUE(storage.isBuffer
                    ? texture::warp::unit().fetch(storage, request, {}, results)
                    : texture::warp::unit().sample(object, request, 0, nullptr, results))
        << "seed " << seed;
  }
}

}  // namespace
}  // namespace margay::test
