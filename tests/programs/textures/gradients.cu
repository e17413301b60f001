// Gradients of 3-D textures and cubemaps, in whole and in partly active quads of lanes. Each
// gradient is well inside one level, and each point inside one face.
// also: -arch=sm_75
// also: -arch=sm_86
// also: -arch=sm_100
#include "tests/support/cuda/textures.h"

enum Form { Floats, Integers, Offset, Halves };

struct Point {
  float4 at, dx, dy;
  int layer;
  bool wanted;
};

#define SAMPLE(text)                                                                            \
  asm volatile(text                                                                             \
               : "+r"(r.x), "+r"(r.y), "+r"(r.z), "+r"(r.w)                                     \
               : "l"(texture), "f"(p.at.x), "f"(p.at.y), "f"(p.at.z), "f"(p.dx.x), "f"(p.dx.y), \
                 "f"(p.dx.z), "f"(p.dy.x), "f"(p.dy.y), "f"(p.dy.z), "r"(p.layer))
#define OPERANDS "[%4, {%5, %6, %7, %7}], {%8, %9, %10, %10}, {%11, %12, %13, %13}"

template <class T>
__device__ T sample(cudaTextureObject_t texture, Shape shape, const Point& p) {
  if (shape == Volume) return tex3DGrad<T>(texture, p.at.x, p.at.y, p.at.z, p.dx, p.dy);
  if (shape == Cube) return texCubemapGrad<T>(texture, p.at.x, p.at.y, p.at.z, p.dx, p.dy);
  return texCubemapLayeredGrad<T>(texture, p.at.x, p.at.y, p.at.z, p.layer, p.dx, p.dy);
}

__global__ void read(cudaTextureObject_t texture, Shape shape, Form form, const Point* points,
                     uint4* out) {
  const Point p = points[threadIdx.x];
  uint4 r = {};
  if (p.wanted) {
    if (form == Floats) {
      const float4 v = sample<float4>(texture, shape, p);
      r = {__float_as_uint(v.x), __float_as_uint(v.y), __float_as_uint(v.z), __float_as_uint(v.w)};
    } else if (form == Integers) {
      r.y = sample<uint4>(texture, shape, p).z;
    } else if (form == Offset) {
      SAMPLE("tex.grad.3d.v4.f32.f32 {%0, %1, %2, %3}, " OPERANDS ", {%14, -1, 2, 0};");
    } else {
      SAMPLE("{ .reg .pred p; tex.grad.3d.v2.f16x2.f32 {%0, %1}|p, " OPERANDS
             "; selp.b32 %2, 1, 0, p; }");
    }
  }
  out[threadIdx.x] = r;
}

// The middle of a texel of level 0, with a gradient that asks for one of three levels.
Point pointOf(Shape shape, Lcg& rng) {
  const int axis = rng.range(0, 2), level = rng.range(0, 2);
  float at[3], step[3] = {};
  for (float& x : at) x = (rng.range(0, 15) + 0.5f) / 16;
  step[axis] = float(1 << level) / 16;
  if (shape != Volume) {
    for (float& x : at) x += 1.0f / 64 - 0.5f;
    at[(axis + 1) % 3] = rng.range(0, 1) != 0 ? 1.0f : -1.0f;
    step[axis] *= at[axis] > 0 ? -2 : 2;
  }
  const float4 gradient = {step[0], step[1], step[2], 0}, none = {};
  const bool first = rng.range(0, 1) != 0;
  return {{at[0], at[1], at[2], 0},
          first ? gradient : none,
          first ? none : gradient,
          int(rng.range(0, 1))};
}

int main() {
  constexpr int kThreads = 62;
  Lcg rng{1};
  Point* points;
  uint4* out;
  CHECK(cudaMallocManaged(&points, kThreads * sizeof(Point)));
  CHECK(cudaMallocManaged(&out, kThreads * sizeof(uint4)));
  for (const Shape shape : {Volume, Cube, LayeredCube}) {
    for (const Form form : {Floats, Integers, Offset, Halves}) {
      if (shape != Volume && form >= Offset) continue;
      const auto kind =
          form == Integers ? cudaChannelFormatKindUnsigned : cudaChannelFormatKindFloat;
      const cudaExtent extent = {16, 16, shape == Volume ? 16 : kExtents[shape].depth};
      const cudaResourceDesc resource =
          randomMipmap(channels(kind, 32, 4), extent, kShapeFlags[shape], 4, rng);
      cudaTextureDesc sampler = {};
      sampler.normalizedCoords = 1;
      sampler.maxMipmapLevelClamp = 3;
      cudaTextureObject_t texture;
      CHECK(cudaCreateTextureObject(&texture, &resource, &sampler, nullptr));
      for (int i = 0; i < kThreads; i++) {
        points[i] = pointOf(shape, rng);
        points[i].wanted = i < 32 || rng.range(0, 2) == 0;
      }
      read<<<1, kThreads>>>(texture, shape, form, points, out);
      CHECK(cudaDeviceSynchronize());
      printf("%s %d:", kShapeNames[shape], form);
      for (int i = 0; i < kThreads; i++)
        printf(" %02x", (out[i].x + 3 * out[i].y + 5 * out[i].z + 7 * out[i].w) % 251);
      printf("\n");
    }
  }
}
