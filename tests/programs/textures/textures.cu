// Every texture instruction, format, geometry and sampler setting, at ordinary and extreme points.
// also: -arch=sm_75
#include "tests/support/cuda/textures.h"

enum Op { Sample, Offset, Level, Gradient, Fetch, FetchLevel, Gather, GatherOffset, Half, Size };

struct Point {
  u32 layer, x, y, z, level, gradient;
  int dx, dy, dz;
};

// In the text, %5 is the layer, %6 to %8 the position, %9 the level, %10 a gradient and %11 to %13
// the offsets.
#define RUN(text)                                                                        \
  asm volatile("{ .reg .b32 o; mov.b32 o, 0; " text "; }"                                \
               : "=r"(r.x), "=r"(r.y), "=r"(r.z), "=r"(r.w)                              \
               : "l"(texture), "r"(p.layer), "r"(p.x), "r"(p.y), "r"(p.z), "r"(p.level), \
                 "r"(p.gradient), "r"(p.dx), "r"(p.dy), "r"(p.dz))
#define TEX(name, geometry, type, at, more) \
  RUN(name "." geometry ".v4.f32." type " {%0, %1, %2, %3}, [%4, " at "]" more)
#define FLOAT_OPS(geometry, at)                          \
  if (op == Sample) TEX("tex", geometry, "f32", at, ""); \
  if (op == Level) TEX("tex.level", geometry, "f32", at, ", %9")
// Margay approximates the gradients of 3-D textures and cubemaps, so gradients.cu has those.
#define GRADIENT(geometry, at, dx, dy) \
  if (op == Gradient) TEX("tex.grad", geometry, "f32", at, ", " dx ", " dy)
#define FLAT_OPS(geometry, at, offset)                            \
  FLOAT_OPS(geometry, at);                                        \
  if (op == Offset) TEX("tex", geometry, "f32", at, ", " offset); \
  if (op == Fetch) TEX("tex", geometry, "s32", at, ", " offset);  \
  if (op == FetchLevel) TEX("tex.level", geometry, "s32", at, ", %9")

__global__ void read(cudaTextureObject_t texture, Shape shape, Op op, const Point* points,
                     uint4* out) {
  const Point p = points[threadIdx.x];
  uint4 r = {};
  if (op == Size) {
    RUN("txq.level.width.b32 %0, [%4], %9; txq.level.height.b32 %1, [%4], %9;"
        "txq.level.depth.b32 %2, [%4], %9; txq.width.b32 %3, [%4]");
  } else if (op == Half) {
    RUN("{ .reg .pred p; .reg .b16 h<4>; tex.2d.v2.f16x2.f32 {%0, %1}|p, [%4, {%6, %7}];"
        "tex.2d.v4.f16.f32 {h0, h1, h2, h3}, [%4, {%7, %6}]; mov.b32 %2, {h0, h3};"
        "selp.b32 %3, 1, 0, p; } mov.b32 o, o");
  } else if (shape == Line) {
    FLAT_OPS("1d", "{%6}", "{%11}");
    GRADIENT("1d", "{%6}", "{%10}", "{o}");
  } else if (shape == LayeredLine) {
    FLAT_OPS("a1d", "{%5, %6}", "{%11}");
    GRADIENT("a1d", "{%5, %6}", "{o}", "{%10}");
  } else if (shape == Plane) {
    FLAT_OPS("2d", "{%6, %7}", "{%11, %12}");
    GRADIENT("2d", "{%6, %7}", "{%10, o}", "{o, o}");
    if (op == Gather) TEX("tld4.r", "2d", "f32", "{%6, %7}", "");
    if (op == GatherOffset) TEX("tld4.g", "2d", "f32", "{%6, %7}", ", {%11, %12}");
  } else if (shape == LayeredPlane) {
    FLAT_OPS("a2d", "{%5, %6, %7, %7}", "{%11, %12}");
    GRADIENT("a2d", "{%5, %6, %7, %7}", "{%10, o}", "{o, %10}");
    if (op == Gather) TEX("tld4.b", "a2d", "f32", "{%5, %6, %7, %7}", "");
  } else if (shape == Volume) {
    FLAT_OPS("3d", "{%6, %7, %8, %8}", "{%11, %12, %13, o}");
  } else if (shape == Cube) {
    FLOAT_OPS("cube", "{%6, %7, %8, %8}");
    if (op == Gather) TEX("tld4.a", "cube", "f32", "{%6, %7, %8, %8}", "");
  } else {
    FLOAT_OPS("acube", "{%5, %6, %7, %8}");
    if (op == Gather) TEX("tld4.r", "acube", "f32", "{%5, %6, %7, %8}", "");
  }
  out[threadIdx.x] = r;
}

constexpr int kPoints = 256;
const cudaChannelFormatDesc kFloat4 = {32, 32, 32, 32, cudaChannelFormatKindFloat};
Lcg rng(1);
std::vector<uint4> results;

u32 coordinate(Op op, size_t length, bool normalised) {
  const int texels = std::max<int>(length, 1);
  if (op == Fetch || op == FetchLevel) return rng.range(-2, texels + 2);
  const float scale = normalised ? 1.0f : texels;
  switch (rng.range(0, 7)) {
    case 0: return specialFloat(rng);
    case 1: {  // Within two ulps of where a weight rounds.
      const float tie = rng.range(1, texels * 512) / 512.0f;
      return bitsOf(normalised ? tie / texels : tie) + rng.range(-2, 2);
    }
    case 2: return bitsOf(rng.range(-3 << 20, 3 << 20) * 0x1p-20f * scale);
    default: return bitsOf(rng.range(0, 1 << 24) * 0x1p-24f * scale);
  }
}

Point randomPoint(Shape shape, Op op, cudaExtent extent, bool normalised) {
  Point p = {
      u32(rng.range(-1, 5)),
      coordinate(op, extent.width, normalised),
      coordinate(op, extent.height, normalised),
      coordinate(op, extent.depth, normalised),
      op == FetchLevel || op == Size ? rng.range(0, 4) : bitsOf(rng.range(-999, 5000) / 999.0f),
      bitsOf(rng.range(1, 255) / 512.0f),
      rng.range(-8, 7),
      rng.range(-8, 7),
      rng.range(-8, 7)};
  if (shape >= Cube) {
    // The longest component is a power of two, so that the GPU's approximate reciprocal is exact.
    u32* axes[] = {&p.x, &p.y, &p.z};
    for (u32* axis : axes) *axis = bitsOf(rng.range(-200, 200) / 100.0f);
    const int longest = rng.range(0, 2);
    *axes[longest] = bitsOf(rng.range(0, 1) ? 2.0f : -2.0f);
  }
  return p;
}

void sample(const cudaResourceDesc& resource, const cudaTextureDesc& sampler, Shape shape, Op op,
            cudaExtent extent, const cudaResourceViewDesc* view = nullptr) {
  static Buffer<Point> at(kPoints);
  static Buffer<uint4> out(kPoints);
  std::vector<Point> points;
  for (int i = 0; i < kPoints; i++)
    points.push_back(randomPoint(shape, op, extent, sampler.normalizedCoords));
  CHECK(cudaMemcpy(at.ptr, points.data(), kPoints * sizeof(Point), cudaMemcpyHostToDevice));
  cudaTextureObject_t texture;
  CHECK(cudaCreateTextureObject(&texture, &resource, &sampler, view));
  read<<<1, kPoints>>>(texture, shape, op, at.ptr, out.ptr);
  for (uint4 texel : out.read()) results.push_back(texel);
  CHECK(cudaDestroyTextureObject(texture));
}

void report(const std::string& label) {
  printHash(label.c_str(), results);
  results.clear();
}

cudaTextureDesc samplerFor(int mode, bool linear, bool normalised) {
  cudaTextureDesc sampler = {};
  for (int axis = 0; axis < 3; axis++)
    sampler.addressMode[axis] = cudaTextureAddressMode((mode + axis) % 4);
  for (float& channel : sampler.borderColor) channel = rng.range(-300, 1100) / 1000.0f;
  sampler.filterMode = cudaTextureFilterMode(linear);
  sampler.normalizedCoords = normalised;
  return sampler;
}

void geometries() {
  const char* const names[] = {"sample", "offset",      "level",  "gradient",
                               "fetch",  "fetch level", "gather", "gather offset"};
  for (int s = Line; s <= LayeredCube; s++) {
    const Shape shape = Shape(s);
    const cudaResourceDesc resource =
        resourceOf(randomArray(kFloat4, kExtents[s], kShapeFlags[s], rng));
    for (Op op : {Sample, Offset, Fetch, Gather, GatherOffset}) {
      if ((op == Offset || op == Fetch) && shape >= Cube) continue;
      if (op == Gather && (shape == Line || shape == LayeredLine || shape == Volume)) continue;
      if (op == GatherOffset && shape != Plane) continue;
      for (int setting = 0; setting < 16; setting++) {
        cudaTextureDesc sampler = samplerFor(setting % 4, setting & 4, setting & 8);
        sampler.seamlessCubemap = shape >= Cube && setting >= 12;
        sample(resource, sampler, shape, op, kExtents[s]);
      }
      report(std::string(kShapeNames[s]) + " " + names[op]);
    }
    for (int other = Line; other <= LayeredPlane; other++)
      sample(resource, samplerFor(1, true, false), Shape(other), Sample, kExtents[s]);
    report(std::string(kShapeNames[s]) + " read as another geometry");
  }
}

void formats() {
  const struct {
    const char* name;
    cudaChannelFormatKind kind;
    int bits;
  } list[] = {{"u8", cudaChannelFormatKindUnsigned, 8},   {"s8", cudaChannelFormatKindSigned, 8},
              {"u16", cudaChannelFormatKindUnsigned, 16}, {"s16", cudaChannelFormatKindSigned, 16},
              {"u32", cudaChannelFormatKindUnsigned, 32}, {"s32", cudaChannelFormatKindSigned, 32},
              {"f16", cudaChannelFormatKindFloat, 16},    {"f32", cudaChannelFormatKindFloat, 32}};
  for (const auto& format : list) {
    const bool isFloat = format.kind == cudaChannelFormatKindFloat;
    for (int reading = 0; reading < (isFloat || format.bits == 32 ? 1 : 3); reading++) {
      for (int count : {1, 2, 4}) {
        for (Shape shape : {Plane, Volume}) {
          cudaArray_t array =
              randomArray(channels(format.kind, format.bits, count), kExtents[shape], 0, rng);
          for (int linear = 0; linear <= (isFloat || reading > 0); linear++) {
            cudaTextureDesc sampler = samplerFor(2, linear, true);
            sampler.readMode = cudaTextureReadMode(reading > 0);
            sampler.sRGB = reading == 2;
            for (Op op : {Sample, Gather, Half})
              if (op == Sample || shape == Plane)
                sample(resourceOf(array), sampler, shape, op, kExtents[shape]);
          }
          CHECK(cudaFreeArray(array));
        }
      }
      const char* const readings[] = {" as stored", " normalised", " sRGB"};
      report(std::string(format.name) + readings[reading]);
    }
  }
}

void mipmaps() {
  const cudaExtent extents[] = {{64, 0, 0},  {32, 20, 0}, {12, 9, 16}, {32, 0, 3},
                                {16, 16, 3}, {16, 16, 6}, {8, 8, 12}};
  for (int s = Line; s <= LayeredCube; s++) {
    const Shape shape = Shape(s);
    // Four quads of floats do not always sum as on the GPU, so a volume has integers.
    const cudaChannelFormatDesc format =
        shape == Volume ? channels(cudaChannelFormatKindSigned, 16, 4) : kFloat4;
    const cudaResourceDesc resource = randomMipmap(format, extents[s], kShapeFlags[s], 4, rng);
    for (Op op : {Level, Gradient, Size}) {
      if (op == Gradient && (shape >= Cube || shape == Volume)) continue;
      for (int setting = 0; setting < 8; setting++) {
        cudaTextureDesc sampler = samplerFor(setting % 3, setting & 1, true);
        sampler.readMode = cudaTextureReadMode(shape == Volume);
        sampler.mipmapFilterMode = cudaTextureFilterMode(setting >> 1 & 1);
        sampler.mipmapLevelBias = setting < 4 ? 0 : setting * 0.37f - 2;
        sampler.minMipmapLevelClamp = setting < 4 ? 0 : 0.3f;
        sampler.maxMipmapLevelClamp = setting < 4 ? 9 : 2.6f;
        sampler.seamlessCubemap = shape >= Cube && setting >= 4;
        sample(resource, sampler, shape, op, extents[s]);
        if (op == Level) sample(resource, sampler, shape, Sample, extents[s]);
        if (op == Level && shape < Cube) sample(resource, sampler, shape, FetchLevel, extents[s]);
      }
      report(std::string(kShapeNames[s]) + (op == Level      ? " levels"
                                            : op == Gradient ? " gradients"
                                                             : " sizes"));
    }
    if (shape == LayeredPlane || shape == LayeredCube) {
      const cudaExtent e = extents[s];
      const cudaResourceViewDesc view = {
          cudaResViewFormatUnsignedInt4, e.width, e.height, e.depth, 1, 2, 1, 1};
      cudaTextureDesc sampler = samplerFor(0, false, true);
      sampler.maxMipmapLevelClamp = 9;
      sample(resource, sampler, shape, Level, e, &view);
      report(std::string(kShapeNames[s]) + " view");
    }
    CHECK(cudaFreeMipmappedArray(resource.res.mipmap.mipmap));
  }
}

// The larger a texture, the more bits of a normalised coordinate count.
void largeTextures() {
  const cudaChannelFormatDesc format = channels(cudaChannelFormatKindFloat, 32, 1);
  const struct {
    Shape shape;
    cudaExtent extent;
    unsigned levels;
  } list[] = {{Line, {8191, 0, 0}, 1},          {Line, {8193, 0, 0}, 1},
              {Line, {65537, 0, 0}, 1},         {Plane, {3, 30011, 0}, 1},
              {Plane, {30011, 3, 0}, 3},        {Line, {9001, 0, 0}, 2},
              {Volume, {3, 3, 2047}, 1},        {Volume, {999, 3, 2049}, 1},
              {Volume, {9001, 3, 3}, 1},        {Volume, {3, 3, 16385}, 1},
              {LayeredLine, {8191, 0, 2}, 1},   {LayeredLine, {9001, 0, 2}, 1},
              {LayeredPlane, {3, 16383, 2}, 1}, {LayeredPlane, {16385, 3, 2}, 1}};
  for (const auto& [shape, extent, levels] : list) {
    const unsigned flags = kShapeFlags[shape];
    cudaTextureDesc sampler = samplerFor(0, true, true);
    sampler.maxMipmapLevelClamp = 9;
    sample(levels > 1 ? randomMipmap(format, extent, flags, levels, rng)
                      : resourceOf(randomArray(format, extent, flags, rng)),
           sampler, shape, Level, extent);
    report(std::string(kShapeNames[shape]) + " of " + std::to_string(extent.width) + " by " +
           std::to_string(extent.height) + " by " + std::to_string(extent.depth));
  }
}

void plainMemory() {
  Buffer<u32> memory(randomBits<u32>(4096, 2));
  cudaResourceDesc resource = {};
  resource.resType = cudaResourceTypeLinear;
  resource.res.linear = {memory.ptr, channels(cudaChannelFormatKindSigned, 16, 2), 61 * 4};
  for (Op op : {Fetch, FetchLevel, Sample})
    sample(resource, samplerFor(3, false, false), Line, op, kExtents[Line]);
  report("linear memory");
  resource.resType = cudaResourceTypePitch2D;
  resource.res.pitch2D = {memory.ptr, channels(cudaChannelFormatKindFloat, 16, 2), 37, 23, 160};
  for (int setting = 0; setting < 16; setting++)
    sample(resource, samplerFor(setting % 4, setting & 4, setting & 8), Plane, Sample,
           kExtents[Plane]);
  report("pitched memory");
}

int main() {
  geometries();
  formats();
  mipmaps();
  largeTextures();
  plainMemory();
}
