// A tiled matrix product with two bugs and one slow line, which docs/tutorial.md finds.
#include <cstdio>

constexpr int kTile = 16, kSize = 40;

__global__ void multiply(const float* a, const float* b, float* c, int n) {
  __shared__ float left[kTile][kTile], right[kTile][kTile];
  const int x = threadIdx.x, y = threadIdx.y;
  const int row = blockIdx.y * kTile + y, column = blockIdx.x * kTile + x;
  const int tiles = n / kTile;
  float sum = 0;
  for (int tile = 0; tile < tiles; ++tile) {
    const int start = tile * kTile;
    left[y][x] = row < n && start + x < n ? a[row * n + start + x] : 0;
    right[x][y] = column < n && start + y < n ? b[(start + y) * n + column] : 0;
    __syncthreads();
    for (int k = 0; k < kTile; ++k) sum += left[y][k] * right[x][k];
  }
  if (row < n && column < n) c[row * n + column] = sum;
}

int main() {
  constexpr int kCells = kSize * kSize, kBlocks = (kSize + kTile - 1) / kTile;
  float *a, *b, *c;
  for (float** matrix : {&a, &b, &c}) cudaMallocManaged(matrix, kCells * sizeof(float));
  for (int i = 0; i < kCells; ++i) a[i] = 1 + i % 7, b[i] = 1 + i % 5;
  multiply<<<dim3(kBlocks, kBlocks), dim3(kTile, kTile)>>>(a, b, c, kSize);
  if (cudaDeviceSynchronize() != cudaSuccess) return 2;
  int wrong = 0;
  for (int i = 0; i < kCells; ++i) {
    float sum = 0;
    for (int k = 0; k < kSize; ++k) sum += a[i / kSize * kSize + k] * b[k * kSize + i % kSize];
    wrong += c[i] != sum;
  }
  std::printf("%d of %d cells are wrong\n", wrong, kCells);
  return wrong != 0;
}
