// __constant__, __device__ and __managed__ variables, their initialisers, and the symbol copy API.
// also: -G
#include "tests/support/cuda/seeded_data.h"

__constant__ int taps[9] = {1, -2, 3, -4, 5, -4, 3, -2, 1};
__constant__ double gain = 0.25;
__device__ int ramp[6] = {10, 20, 30, 40, 50, 60};
__device__ int* rampMiddle = &ramp[3];
__device__ int filtered[300];
__managed__ int launches = 100;
__managed__ double scaled[300];

__global__ void fir(const int* in) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= 300) return;
  int sum = rampMiddle[i % 5 - 2] + taps[i % 9];
  for (int k = 0; k < 9; k++) sum += taps[k] * in[i + k];
  filtered[i] = sum;
  scaled[i] = sum * gain;
  if (i == 0) launches++;
}

static void report(const char* label) {
  finish();
  std::vector<int> v(300);
  CHECK(cudaMemcpyFromSymbol(v.data(), filtered, 300 * sizeof(int)));
  printHash(label, v);
  printHash("  managed", std::vector<double>(scaled, scaled + 300));
  printf("  launches=%d filtered[7]=%d scaled[299]=%.3f\n", launches, v[7], scaled[299]);
}

int main() {
  Buffer<int> in(randomRange<int>(308, -99, 99, 3));
  fir<<<4, 90>>>(in.ptr);
  report("initial values");

  const int middle[3] = {7, 8, 9};
  const double newGain = -1.5;
  CHECK(cudaMemcpyToSymbol(taps, middle, sizeof middle, 3 * sizeof(int)));
  CHECK(cudaMemcpyToSymbol(gain, &newGain, sizeof newGain));
  finish();
  launches += 10;
  fir<<<4, 90>>>(in.ptr);
  report("patched constants");

  void* address;
  size_t size;
  CHECK(cudaGetSymbolAddress(&address, ramp));
  CHECK(cudaGetSymbolSize(&size, ramp));
  CHECK(cudaMemset(address, 1, size / 2));
  printf("ramp size: %zu\n", size);
  fir<<<4, 90>>>(in.ptr);
  report("patched global");
}
