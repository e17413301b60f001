// The vector handlers beside the plain ones that they must agree with, for one warp's op.
#include <benchmark/benchmark.h>

#include "emulator/ir/mma.h"
#include "emulator/machine/ops/handlers.h"
#include "emulator/machine/ops/textures.h"
#include "tests/support/lone_op.h"

namespace margay {
namespace {

using ir::Factor;
using ir::RegClass;
using ir::Type;
using test::LoneOp;

/// The benchmark's argument is 0 for `plain`, and 1 for the engines' handler.
void time(benchmark::State& state, LoneOp& op, machine::Handler plain) {
  const machine::WarpOp warp = op.bound(kAllLanes);
  const machine::Handler handler = state.range(0) == 0 ? plain : warp.step().handler;
  for ([[maybe_unused]] auto iteration : state) handler(warp);
}

void product(benchmark::State& state, ir::MmaForm form, Type sum, u64 word) {
  const ir::Mods mods{.type = sum, .from = sum, .aux = form.encode()};
  std::vector srcs(1 + form.aCount() + form.bCount() + form.sumCount(sum), ir::classOf(sum));
  LoneOp op(ir::Op::Mma, mods, std::vector(form.sumCount(sum), ir::classOf(sum)), srcs);
  for (u32 i = 0; i < srcs.size() * kWarpSize; ++i)
    op.setSource(i / kWarpSize, i % kWarpSize, word + i % 97 * 0x10001);
  time(state, op, machine::generalMmaHandler(mods));
}

#define BOTH_WAYS(...) BENCHMARK_CAPTURE(__VA_ARGS__)->ArgName("vector")->Arg(0)->Arg(1)

BOTH_WAYS(product, f16, {16, 16, Factor::F16, Factor::F16}, Type::F32, 0x3c003c00);
BOTH_WAYS(product, bf16, {16, 16, Factor::BF16, Factor::BF16}, Type::F32, 0x3f803f80);
BOTH_WAYS(product, tf32, {16, 8, Factor::TF32, Factor::TF32}, Type::F32, 0x3f800000);
BOTH_WAYS(product, e4m3,
          {.rows = 16,
           .depth = 32,
           .a = Factor::E4M3,
           .b = Factor::E4M3,
           .byteSums = ir::ByteSums::Narrow},
          Type::F32, 0x38083808);
BOTH_WAYS(product, s8, {16, 32, Factor::S8, Factor::S8}, Type::S32, 0x01020304);
BOTH_WAYS(product, f64, {8, 4, Factor::F64, Factor::F64}, Type::F64, 0x3ff0000000000000);

/// Samples a slanted line through an storage of 32 × 32 × 32 texels, or one plane of that.
void sample(benchmark::State& state, ir::Geometry geometry, texture::Format format, bool linear) {
  using ir::TextureSources;
  constexpr u32 kSide = 32;
  const Dim3 size{kSide, kSide, geometry == ir::Geometry::Volume ? kSide : 1};
  std::vector bytes(size.volume() * format.bytes(), std::byte{0x3c});
  const texture::Storage storage{geometry, false, format, {{size, kSide * format.bytes(), bytes}}};
  std::vector srcs(TextureSources::kCount, RegClass::B32);
  srcs[TextureSources::kHandle] = RegClass::B64;
  LoneOp op(ir::Op::TextureSample, {.aux = ir::toAux(ir::TextureMods{geometry})},
            std::vector(4, RegClass::B32), srcs);
  op.cluster.textures[0] = std::make_shared<texture::Object>(
      texture::Object{.storage = storage, .sampler = {.linear = linear}});
  for (u32 i = 0; i < ir::axesOf(geometry) * kWarpSize; ++i) {
    op.setSource(TextureSources::kPosition + i / kWarpSize, i % kWarpSize,
                 std::bit_cast<u32>(static_cast<float>(i) * 0.3F));
  }
  time(state, op, [](const machine::WarpOp& warp) { machine::sampleTexture(warp, kAllLanes); });
}

constexpr texture::Format kFloat{texture::Encoding::Float, 32, 1},
    kColour{texture::Encoding::Unorm, 8, 4};

BOTH_WAYS(sample, point, ir::Geometry::Plane, kFloat, false);
BOTH_WAYS(sample, linear, ir::Geometry::Plane, kFloat, true);
BOTH_WAYS(sample, linearColour, ir::Geometry::Plane, kColour, true);
BOTH_WAYS(sample, linearVolume, ir::Geometry::Volume, kFloat, true);

}  // namespace
}  // namespace margay
