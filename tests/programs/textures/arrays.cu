// Which arrays and mipmapped arrays can be allocated, and what they then say of themselves.
#include "tests/support/cuda/seeded_data.h"

const cudaChannelFormatDesc kFloat = {32, 0, 0, 0, cudaChannelFormatKindFloat};

int main() {
  const int formats[][5] = {{8, 8, 8, 0, 1},   {8, 0, 0, 0, 2},    {8, 16, 0, 0, 1},
                            {0, 0, 0, 0, 1},   {64, 0, 0, 0, 2},   {32, 0, 0, 0, 3},
                            {8, 0, 8, 0, 1},   {16, 0, 0, 0, 5},   {8, 8, 0, 0, 6},
                            {16, 0, 0, 0, 14}, {16, 16, 16, 16, 2}};
  for (const int* f : formats) {
    cudaChannelFormatDesc format =
        cudaCreateChannelDesc(f[0], f[1], f[2], f[3], cudaChannelFormatKind(f[4]));
    cudaArray_t array = nullptr;
    printf("format %d %d %d %d kind %d: %d", f[0], f[1], f[2], f[3], f[4],
           cudaMallocArray(&array, &format, 8, 8));
    format = {};
    if (array != nullptr) CHECK(cudaGetChannelDesc(&format, array));
    printf(" (%d %d %d)\n", format.x, format.w, format.f);
  }
  const cudaExtent extents[] = {{0, 4, 0},      {4, 0, 0},     {4, 4, 0},     {4, 0, 4},
                                {4, 4, 6},      {4, 5, 6},     {4, 4, 12},    {32769, 0, 0},
                                {131073, 0, 0}, {32769, 1, 0}, {1, 65537, 0}, {16385, 1, 1},
                                {1, 1, 16385},  {1, 1, 2046},  {1, 1, 2052}};
  for (const cudaExtent& extent : extents) {
    printf("%zu by %zu by %zu:", extent.width, extent.height, extent.depth);
    for (unsigned flags : {0, 1, 2, 3, 4, 5, 8, 9, 16}) {
      cudaArray_t array = nullptr;
      cudaMipmappedArray_t mipmap = nullptr;
      printf(" %d", cudaMalloc3DArray(&array, &kFloat, extent, flags));
      printf("/%d", cudaMallocMipmappedArray(&mipmap, &kFloat, extent, 2, flags));
      CHECK(cudaFreeArray(array));
      CHECK(cudaFreeMipmappedArray(mipmap));
    }
    printf("\n");
  }
  for (unsigned flags : {0, cudaArrayLayered}) {
    cudaMipmappedArray_t mipmap;
    CHECK(cudaMallocMipmappedArray(&mipmap, &kFloat, {5, 3, 16}, 99, flags));
    cudaArray_t level;
    for (unsigned i = 0; cudaGetMipmappedArrayLevel(&level, mipmap, i) == cudaSuccess; i++) {
      cudaExtent extent;
      unsigned found;
      CHECK(cudaArrayGetInfo(nullptr, &extent, &found, level));
      printf("level %u: %zu %zu %zu flags %u\n", i, extent.width, extent.height, extent.depth,
             found);
    }
    CHECK(cudaFreeMipmappedArray(mipmap));
  }
}
