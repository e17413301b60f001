// Copies through the tensor maps that came with Blackwell. It prints how many bytes of each are
// wrong.
#include <cuda.h>

#include <cstdio>

#include "tests/blackwell/barriers.h"

constexpr int kTileBytes = 16 * 1024, kPitch = 256, kRows = 64, kUntouched = 0xee;

enum Mode { Load, Store, Wide, Wide128 };

__global__ void copy(const __grid_constant__ CUtensorMap map, Mode mode, unsigned bytes, int x,
                     int y, unsigned char* image) {
  __shared__ alignas(1024) unsigned char tile[kTileBytes];
  __shared__ Barrier barrier;
  for (int i = 0; i < kTileBytes; ++i) tile[i] = image[i];
  barrier.start();
  barrier.expect(bytes);
#define COPY(text)                                                                             \
  asm volatile(text ::"r"(sharedOf(tile)), "l"(&map), "r"(x), "r"(y), "r"(sharedOf(&barrier)), \
               "h"(short{2}), "h"(short{1}), "h"(short{0})                                     \
               : "memory")
#define LOAD(form, coordinates) \
  "cp.async.bulk.tensor." form  \
  ".shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1, {" coordinates "}], [%4]"
  if (mode == Load) COPY(LOAD("2d", "%2, %3") ";");
  if (mode == Wide) COPY(LOAD("4d.im2col::w", "0, %2, %3, 0") ", {%5, %6};");
  if (mode == Wide128) COPY(LOAD("4d.im2col::w::128", "0, %2, %3, 0") ", {%7, %6};");
  if (mode == Store) {
    COPY(
        "cp.async.bulk.tensor.2d.global.shared::cta.bulk_group [%1, {%2, %3}], [%0];"
        "cp.async.bulk.commit_group; cp.async.bulk.wait_group 0;");
  }
  barrier.await(0);
  for (int i = 0; i < kTileBytes; ++i) image[i] = tile[i];
}

unsigned char *tensor, *image;

int original(int index) { return (index * 7 + index / 251) & 0xff; }

void run(const CUtensorMap& map, Mode mode, unsigned bytes, int x, int y) {
  for (int i = 0; i < kPitch * kRows; ++i) tensor[i] = original(i);
  for (int i = 0; i < kTileBytes; ++i) image[i] = mode == Store ? i % 61 | 0xc0 : kUntouched;
  copy<<<1, 1>>>(map, mode, bytes, x, y, image);
  if (const cudaError_t error = cudaDeviceSynchronize()) std::puts(cudaGetErrorName(error));
}

CUresult encode(CUtensorMap& map, CUtensorMapDataType type, cuuint64_t width, unsigned columns,
                CUtensorMapSwizzle swizzle) {
  const cuuint64_t sizes[] = {width, kRows}, strides[] = {kPitch};
  const unsigned box[] = {columns, 8}, steps[] = {1, 1};
  return cuTensorMapEncodeTiled(&map, type, 2, tensor, sizes, strides, box, steps, {}, swizzle, {},
                                {});
}

int swizzled(int address) { return address ^ address / 128 % 8 * 16; }

/// The box's last four rows are past the tensor's end. Each 16 bytes of it have `piece` of the
/// tensor.
void loadPacked(const char* name, CUtensorMapDataType type, int bits, int piece) {
  CUtensorMap map;
  encode(map, type, 256, 8 * 8 * piece / bits, CU_TENSOR_MAP_SWIZZLE_128B);
  const int x = piece == 16 ? 0 : 128;
  run(map, Load, 8 * 8 * piece, x, kRows - 4);
  int wrong = 0;
  for (int row = 0; row < 8; ++row) {
    for (int i = 0; i < 8 * piece; ++i) {
      const int expected = row < 4 ? original((kRows - 4 + row) * kPitch + x * bits / 8 + i) : 0;
      wrong += image[swizzled(row * 128 + i / piece * 16 + i % piece)] != expected;
    }
  }
  std::printf("%s: %d\n", name, wrong);
}

void storeSixBits() {
  CUtensorMap map;
  encode(map, CU_TENSOR_MAP_DATA_TYPE_16U6_ALIGN16B, 256, 128, CU_TENSOR_MAP_SWIZZLE_NONE);
  run(map, Store, 0, 128, 3);
  int wrong = 0;
  for (int bit = 0; bit < 8 * kPitch * kRows; ++bit) {
    const int row = bit / (8 * kPitch) - 3, along = bit % (8 * kPitch) - 6 * 128;
    const bool stored = row >= 0 && row < 8 && along >= 0 && along < 6 * 128;
    const int expected =
        stored ? image[row * 128 + along / 6] >> along % 6 : original(bit / 8) >> bit % 8;
    wrong += (tensor[bit / 8] >> bit % 8 ^ expected) & 1;
  }
  std::printf("stored 6 bits: %d\n", wrong);
}

void loadFlipped() {
  CUtensorMap map;
  encode(map, CU_TENSOR_MAP_DATA_TYPE_UINT8, 256, 128, CU_TENSOR_MAP_SWIZZLE_128B_ATOM_32B_FLIP_8B);
  run(map, Load, 1024, 0, 0);
  int wrong = 0;
  for (int i = 0; i < 1024; ++i)
    wrong += image[i ^ i / 128 % 4 * 32 ^ i / 128 % 2 * 8] != original(i / 128 * kPitch + i % 128);
  std::printf("flipped: %d\n", wrong);
}

/// Images have 2 rows of 8 pixels. The box of row 1 is from -1 to 6, and the offset moves it by 1.
void loadWide(Mode mode, int pixels) {
  const cuuint64_t sizes[] = {128, 8, 2, 8}, strides[] = {128, 1024, 2048};
  const unsigned steps[] = {1, 1, 1, 1};
  CUtensorMap map;
  cuTensorMapEncodeIm2colWide(
      &map, CU_TENSOR_MAP_DATA_TYPE_UINT8, 4, tensor, sizes, strides, -1, -1, 128, 16, steps, {},
      mode == Wide ? CU_TENSOR_MAP_IM2COL_WIDE_MODE_W : CU_TENSOR_MAP_IM2COL_WIDE_MODE_W128,
      CU_TENSOR_MAP_SWIZZLE_128B, {}, {});
  run(map, mode, pixels * 128, 2, 1);
  int wrong = 0;
  for (int i = 0; i < kTileBytes; ++i) {
    const int pixel = i / 128 + 3, picture = pixel / 8;
    const int expected =
        picture < 8 ? original(picture * 2048 + 1024 + pixel % 8 * 128 + i % 128) : 0;
    wrong += image[swizzled(i)] != (i < pixels * 128 ? expected : kUntouched);
  }
  std::printf("%d pixels: %d\n", pixels, wrong);
}

int main() {
  cudaMallocManaged(&tensor, kPitch * kRows);
  cudaMallocManaged(&image, kTileBytes);
  loadPacked("4 bits", CU_TENSOR_MAP_DATA_TYPE_16U4_ALIGN8B, 4, 16);
  loadPacked("padded 4 bits", CU_TENSOR_MAP_DATA_TYPE_16U4_ALIGN16B, 4, 8);
  loadPacked("padded 6 bits", CU_TENSOR_MAP_DATA_TYPE_16U6_ALIGN16B, 6, 12);
  storeSixBits();
  loadFlipped();
  loadWide(Wide, 18);
  loadWide(Wide128, 128);
  CUtensorMap map;
  std::printf(
      "refused: %d %d %d\n", encode(map, CU_TENSOR_MAP_DATA_TYPE_16U4_ALIGN8B, 255, 128, {}),
      encode(map, CU_TENSOR_MAP_DATA_TYPE_16U4_ALIGN16B, 256, 64, {}),
      encode(map, CU_TENSOR_MAP_DATA_TYPE_16U6_ALIGN16B, 256, 128, CU_TENSOR_MAP_SWIZZLE_64B));
  cudaFree(tensor);
  cudaFree(image);
}
