// Surface loads, stores, reductions and queries, inside and outside every geometry.
// also: -arch=sm_75
#include "tests/support/cuda/textures.h"

enum Op { Byte, Word, Quad, Formatted, Reduce, ReduceLong, Size };

struct Access {
  int layer, x, y, z;
  uint4 value;
};

// In the text, %0 to %3 are the value, %5 the layer and %6 to %8 the position.
#define RUN(text)                                                                                \
  asm volatile("{ .reg .b16 h; .reg .b64 d; cvt.u16.u32 h, %0; mov.b64 d, {%0, %1}; " text "; }" \
               : "+r"(v.x), "+r"(v.y), "+r"(v.z), "+r"(v.w)                                      \
               : "l"(surface), "r"(a.layer), "r"(a.x), "r"(a.y), "r"(a.z)                        \
               : "memory")
#define OPS(geometry, at, mode)                                                             \
  if (op == Byte && !store)                                                                 \
    RUN("suld.b." geometry ".b8." mode " h, [%4, " at "]; cvt.u32.u16 %0, h");              \
  if (op == Word && !store) RUN("suld.b." geometry ".b32." mode " %0, [%4, " at "]");       \
  if (op == Quad && !store)                                                                 \
    RUN("suld.b." geometry ".v4.b32." mode " {%0, %1, %2, %3}, [%4, " at "]");              \
  if (op == Byte && store) RUN("sust.b." geometry ".b8." mode " [%4, " at "], h");          \
  if (op == Word && store) RUN("sust.b." geometry ".v2.b16." mode " [%4, " at "], {h, h}"); \
  if (op == Quad && store) RUN("sust.b." geometry ".v2.b64." mode " [%4, " at "], {d, d}"); \
  if (op == Formatted) RUN("sust.p." geometry ".v4.b32." mode " [%4, " at "], {%0, %1, %2, %3}")
#define MODES(geometry, at)     \
  if (clamp) {                  \
    OPS(geometry, at, "clamp"); \
  } else {                      \
    OPS(geometry, at, "zero");  \
  }

constexpr int kAccesses = 64;

// One thread, so that stores to one place have an order.
__global__ void touch(cudaSurfaceObject_t surface, Shape shape, Op op, bool store, bool clamp,
                      const Access* accesses, uint4* out) {
  for (int i = 0; i < kAccesses; i++) {
    const Access a = accesses[i];
    uint4 v = a.value;
    if (op == Size) {
      RUN("suq.width.b32 %0, [%4]; suq.height.b32 %1, [%4]; suq.depth.b32 %2, [%4];"
          ".reg .pred p; istypep.surfref p, %4; selp.b32 %3, 1, 0, p");
    } else if (op == Reduce) {
      if (i % 4 == 0) RUN("sured.b.add.2d.u32.zero [%4, {%6, %7}], %0");
      if (i % 4 == 1) RUN("sured.b.min.2d.s32.clamp [%4, {%6, %7}], %0");
      if (i % 4 == 2) RUN("sured.b.or.2d.b32.zero [%4, {%6, %7}], %0");
      if (i % 4 == 3) RUN("sured.p.max.2d.b32.zero [%4, {%6, %7}], %0");
    } else if (op == ReduceLong) {
      if (i % 2 == 0) RUN("sured.b.add.2d.u64.clamp [%4, {%6, %7}], d");
      if (i % 2 == 1) RUN("sured.p.min.2d.b64.zero [%4, {%6, %7}], d");
    } else if (shape == Line) {
      MODES("1d", "{%6}")
    } else if (shape == Plane) {
      MODES("2d", "{%6, %7}")
    } else if (shape == Volume) {
      MODES("3d", "{%6, %7, %8, %8}")
    } else if (shape == LayeredLine) {
      MODES("a1d", "{%5, %6}")
    } else {
      MODES("a2d", "{%5, %6, %7, %7}")
    }
    out[i] = v;
    __threadfence();
  }
}

Lcg rng(1);
std::vector<unsigned char> results;

// Keeps what the thread read, and the array afterwards.
void exercise(cudaChannelFormatDesc format, Shape shape, Op op, bool store, bool clamp) {
  const cudaExtent extent = kExtents[shape];
  cudaArray_t array =
      randomArray(format, extent, kShapeFlags[shape] | cudaArraySurfaceLoadStore, rng);
  const int step = op == Quad ? 16 : op == ReduceLong ? 8 : op == Word || op == Reduce ? 4 : 1;
  const int columns = op == Formatted ? extent.width : Texels(array).rowBytes() / step;
  std::vector<Access> accesses;
  for (int i = 0; i < kAccesses; i++) {
    const int depth = extent.depth;
    accesses.push_back({rng.range(-1, depth + 1),
                        rng.range(-2, columns + 2) * step,
                        rng.range(-1, extent.height + 1),
                        rng.range(-1, depth + 1),
                        {rng.next(), u32(rng.range(-300, 300)), specialFloat(rng),
                         bitsOf(rng.range(-1100, 1100) / 1000.0f)}});
  }
  Buffer<Access> at(accesses);
  Buffer<unsigned char> out(kAccesses * sizeof(uint4));
  const cudaResourceDesc resource = resourceOf(array);
  cudaSurfaceObject_t surface;
  CHECK(cudaCreateSurfaceObject(&surface, &resource));
  touch<<<1, 1>>>(surface, shape, op, store, clamp, at.ptr, reinterpret_cast<uint4*>(out.ptr));
  for (unsigned char byte : out.read()) results.push_back(byte);
  for (unsigned char byte : contents(array)) results.push_back(byte);
  CHECK(cudaDestroySurfaceObject(surface));
  CHECK(cudaFreeArray(array));
}

void report(const std::string& label) {
  printHash(label.c_str(), results);
  results.clear();
}

int main() {
  const auto u = cudaChannelFormatKindUnsigned, s = cudaChannelFormatKindSigned;
  for (int shape = Line; shape <= LayeredCube; shape++) {
    for (bool store : {false, true}) {
      for (cudaChannelFormatDesc format :
           {channels(u, 8, 1), channels(s, 16, 2), channels(u, 32, 4)})
        for (Op op : {Byte, Word, Quad})
          for (bool clamp : {false, true}) exercise(format, Shape(shape), op, store, clamp);
      report(std::string(kShapeNames[shape]) + (store ? " stores" : " loads"));
    }
    exercise(channels(u, 16, 1), Shape(shape), Size, false, false);
    report(std::string(kShapeNames[shape]) + " size");
  }
  for (cudaChannelFormatDesc format :
       {channels(u, 8, 4), channels(s, 8, 2), channels(u, 16, 1), channels(s, 16, 4),
        channels(s, 32, 2), channels(cudaChannelFormatKindFloat, 16, 4),
        channels(cudaChannelFormatKindFloat, 32, 4),
        channels(cudaChannelFormatKindUnsignedNormalized8X4, 8, 4),
        channels(cudaChannelFormatKindSignedNormalized16X4, 16, 4)}) {
    for (bool clamp : {false, true}) exercise(format, Plane, Formatted, true, clamp);
    report("formatted stores of kind " + std::to_string(format.f) + ", " +
           std::to_string(format.x) + " bits");
  }
  for (cudaChannelFormatKind kind : {u, s}) {
    exercise(channels(kind, 32, 1), Plane, Reduce, true, false);
    exercise(channels(kind, 32, 2), Plane, ReduceLong, true, false);
    report(kind == u ? "unsigned reductions" : "signed reductions");
  }
}
