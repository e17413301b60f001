// Instructions whose result or machine code depends on what ptxas makes of their constants: bit
// fields that reach past the top, cache policies, and texel fetches at level 0.
#include <cstdio>

using u64 = unsigned long long;

template <int kPosition, int kLength>
__device__ void field(u64*& out, unsigned a, unsigned b) {
  unsigned extracted, inserted;
  asm("bfe.s32 %0, %1, %2, %3;" : "=r"(extracted) : "r"(a), "n"(kPosition), "n"(kLength));
  asm("bfi.b32 %0, %1, %2, %3, %4;"
      : "=r"(inserted)
      : "r"(a), "r"(b), "n"(kPosition), "n"(kLength));
  *out++ = u64{extracted} << 32 | inserted;
}

template <int... kPositions>
__global__ void fields(u64* out, unsigned a, unsigned b) {
  ((field<kPositions, 0>(out, a, b), field<kPositions, 8>(out, a, b),
    field<kPositions, 32>(out, a, b), field<kPositions, 33>(out, a, b),
    field<kPositions, 40>(out, a, b), field<kPositions, 255>(out, a, b)),
   ...);
}

__global__ void policies(u64* out, u64 base, unsigned primary, unsigned total, float fraction) {
  asm("createpolicy.fractional.L2::evict_last.b64 %0;" : "=l"(out[0]));
  asm("createpolicy.fractional.L2::evict_normal.L2::evict_first.b64 %0, 0.3;" : "=l"(out[1]));
  asm("createpolicy.fractional.L2::evict_unchanged.b64 %0, %1;" : "=l"(out[2]) : "f"(fraction));
  asm("createpolicy.range.L2::evict_last.L2::evict_first.b64 %0, [%1], %2, %3;"
      : "=l"(out[3])
      : "l"(base), "r"(primary), "r"(total));
  asm("createpolicy.range.global.L2::evict_first.b64 %0, [%1], %2, %3;"
      : "=l"(out[4])
      : "l"(base), "r"(total), "r"(total));
  asm("createpolicy.cvt.L2.b64 %0, %1;" : "=l"(out[5]) : "l"(base));
}

__global__ void texels(u64* out, cudaTextureObject_t texture) {
  const int x = static_cast<int>(threadIdx.x) - 1;
  unsigned clamped, plain, y, z, w;
  asm("tex.level.2d.v4.u32.s32 {%0, %1, %2, %3}, [%4, {%5, %6}], 0;"
      : "=r"(clamped), "=r"(y), "=r"(z), "=r"(w)
      : "l"(texture), "r"(x), "r"(1));
  asm("tex.2d.v4.u32.s32 {%0, %1, %2, %3}, [%4, {%5, %6}];"
      : "=r"(plain), "=r"(y), "=r"(z), "=r"(w)
      : "l"(texture), "r"(x), "r"(1));
  out[threadIdx.x] = clamped << 8 | plain;
}

cudaTextureObject_t makeTexture() {
  const unsigned values[] = {1, 2, 3, 4, 5, 6, 7, 8};
  const cudaChannelFormatDesc format = cudaCreateChannelDesc<unsigned>();
  cudaResourceDesc resource{cudaResourceTypeArray};
  cudaMallocArray(&resource.res.array.array, &format, 4, 2);
  cudaMemcpy2DToArray(resource.res.array.array, 0, 0, values, 16, 16, 2, cudaMemcpyHostToDevice);
  const cudaTextureDesc description{{cudaAddressModeClamp, cudaAddressModeClamp}};
  cudaTextureObject_t texture;
  cudaCreateTextureObject(&texture, &resource, &description, nullptr);
  return texture;
}

void print(const char* label, const u64* out, int rows) {
  std::printf("%s: %s\n", label, cudaGetErrorName(cudaDeviceSynchronize()));
  for (int i = 0; i < rows * 6; ++i) std::printf("%llx%c", out[i], i % 6 == 5 ? '\n' : ' ');
}

int main() {
  u64* out;
  cudaMallocManaged(&out, 64 * sizeof *out);
  fields<0, 1, 8, 12, 31, 32, 60><<<1, 1>>>(out, 0x12345678, 0x9abcdef0);
  print("fields", out, 7);
  policies<<<1, 1>>>(out, 0x100000, 4096, 65536, 0.5F);
  policies<<<1, 1>>>(out + 6, 0x7f1234567890, 3000000, 50000000, 1.0F);
  policies<<<1, 1>>>(out + 12, 0x12345, 0, 0, 0.01F);
  print("policies", out, 3);
  texels<<<1, 6>>>(out, makeTexture());
  print("texels", out, 1);
}
