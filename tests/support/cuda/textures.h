// Arrays with seeded contents, and objects over them, for the texture and surface programs.
#pragma once
#include <algorithm>
#include <string>

#include "tests/support/cuda/seeded_data.h"

enum Shape { Line, Plane, Volume, LayeredLine, LayeredPlane, Cube, LayeredCube };
const char* const kShapeNames[] = {"1d", "2d", "3d", "a1d", "a2d", "cube", "acube"};
const unsigned kShapeFlags[] = {0,
                                0,
                                0,
                                cudaArrayLayered,
                                cudaArrayLayered,
                                cudaArrayCubemap,
                                cudaArrayCubemap | cudaArrayLayered};
const cudaExtent kExtents[] = {{61, 0, 0}, {37, 23, 0}, {13, 11, 7}, {19, 0, 5},
                               {14, 9, 3}, {8, 8, 6},   {8, 8, 12}};

inline cudaChannelFormatDesc channels(cudaChannelFormatKind kind, int bits, int count) {
  return cudaCreateChannelDesc(bits, count > 1 ? bits : 0, count > 2 ? bits : 0,
                               count > 2 ? bits : 0, kind);
}

inline u32 bitsOf(float x) {
  u32 bits;
  memcpy(&bits, &x, sizeof bits);
  return bits;
}

// One of the floats at which arithmetic tends to go wrong.
inline u32 specialFloat(Lcg& rng) {
  const u32 values[] = {0,          1,          0x7fffff,   0x800000,   0x3f7fffff, 0x3f800000,
                        0x4f000000, 0x7f7fffff, 0x7f800000, 0x7f800001, 0x7fc00000};
  const u32 sign = rng.next() & 0x80000000;
  return values[rng.range(0, 10)] | sign;
}

// The size of an array in texels, and its bytes in host memory.
struct Texels {
  cudaArray_t array;
  cudaChannelFormatDesc format;
  cudaExtent extent;
  std::vector<unsigned char> bytes;

  explicit Texels(cudaArray_t of) : array(of) {
    CHECK(cudaArrayGetInfo(&format, &extent, nullptr, array));
    extent.height = std::max<size_t>(extent.height, 1);
    extent.depth = std::max<size_t>(extent.depth, 1);
    bytes.resize(rowBytes() * extent.height * extent.depth);
  }
  size_t rowBytes() const { return extent.width * (format.x + format.y + format.z + format.w) / 8; }

  void copy(cudaMemcpyKind kind) {
    cudaMemcpy3DParms p = {};
    const bool up = kind == cudaMemcpyHostToDevice;
    (up ? p.dstArray : p.srcArray) = array;
    (up ? p.srcPtr : p.dstPtr) =
        cudaPitchedPtr{bytes.data(), rowBytes(), extent.width, extent.height};
    p.extent = extent;
    p.kind = kind;
    CHECK(cudaMemcpy3D(&p));
  }
};

// Random bits. Floats of 32 bits are of like size, but for the odd special one.
inline void fill(cudaArray_t array, Lcg& rng) {
  Texels texels(array);
  const bool floats = texels.format.f == cudaChannelFormatKindFloat && texels.format.x == 32;
  for (size_t at = 0; at < texels.bytes.size(); at += 4) {
    u32 word = rng.next();
    if (floats) word = word % 61 == 0 ? specialFloat(rng) : (word & 0x87ffffff) + 0x3c000000;
    memcpy(&texels.bytes[at], &word, std::min<size_t>(4, texels.bytes.size() - at));
  }
  texels.copy(cudaMemcpyHostToDevice);
}

inline std::vector<unsigned char> contents(cudaArray_t array) {
  Texels texels(array);
  texels.copy(cudaMemcpyDeviceToHost);
  return texels.bytes;
}

inline cudaResourceDesc resourceOf(cudaArray_t array) {
  cudaResourceDesc resource = {};
  resource.resType = cudaResourceTypeArray;
  resource.res.array.array = array;
  return resource;
}

inline cudaArray_t randomArray(cudaChannelFormatDesc format, cudaExtent extent, unsigned flags,
                               Lcg& rng) {
  cudaArray_t array;
  CHECK(cudaMalloc3DArray(&array, &format, extent, flags));
  fill(array, rng);
  return array;
}

inline cudaResourceDesc randomMipmap(cudaChannelFormatDesc format, cudaExtent extent,
                                     unsigned flags, unsigned levels, Lcg& rng) {
  cudaResourceDesc resource = {};
  resource.resType = cudaResourceTypeMipmappedArray;
  CHECK(cudaMallocMipmappedArray(&resource.res.mipmap.mipmap, &format, extent, levels, flags));
  for (unsigned i = 0; i < levels; i++) {
    cudaArray_t level;
    CHECK(cudaGetMipmappedArrayLevel(&level, resource.res.mipmap.mipmap, i));
    fill(level, rng);
  }
  return resource;
}
