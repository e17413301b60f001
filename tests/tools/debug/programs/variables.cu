// A kernel with variables of every kind, for the debugger's tests. A test finds a line by the word
// after its `at:`.
#include <cstdio>

enum Colour { kRed, kGreen = 5 };

struct Point {
  float x;
  int n;
};

struct Shape : Point {
  __device__ float scaled(float by) const {
    return x * by + sides[1];  // at: method
  }

  short sides[2];
  unsigned small : 3;
  int negative : 7;
  Colour colour;
};

__device__ int table[2][3] = {{1, 2, 3}, {4, 5, 6}};
__constant__ float weights[3] = {1.5f, 2, 3};

template <class T>
__device__ __forceinline__ T square(T v) {
  const T product = v * v;  // at: square
  return product;
}

__device__ __forceinline__ float energy(float v) {
  return fmaxf(square(v), 0) + 1;  // at: energy
}

__device__ __noinline__ int descend(int depth, const Point& origin) {
  const int twice = depth * 2;
  if (depth == 0) return origin.n;            // at: bottom
  return descend(depth - 1, origin) + twice;  // at: recur
}

__global__ void measure(float* c, Point start, double shift, int count) {
  __shared__ float tile[32];
  extern __shared__ int extra[];
  const int i = blockIdx.x * blockDim.x + threadIdx.x;  // at: first
  const volatile bool odd = i & 1;  // nvcc does not describe one that stays in a predicate.
  const char letter = 'a' + i % 26;
  const long long large = (1LL << 40) + i;
  float sums[3] = {1, 2, 3};
  Shape shape{start, {3, 4}, 5, -9, kGreen};
  tile[threadIdx.x] = i;
  extra[threadIdx.x] = -i;
  __syncthreads();
  for (int j = 0; j < count; ++j) {
    const float e = energy(start.x + j);  // at: inlined
    sums[j % 3] += e;                     // at: sum
  }
  atomicAdd(c + 64, 1.0f);              // at: atomic
  const int total = descend(2, start);  // at: call
  float result = shape.scaled(2) + sums[i % 3] + tile[31 - threadIdx.x] + extra[1];
  result += shift + total + odd + letter + large % 7 + table[1][i % 3] + weights[i % 3];
  c[i] = result;  // at: store
}

int main() {
  float* c = nullptr;
  cudaMallocManaged(&c, 65 * sizeof(float));
  measure<<<2, 32, 128>>>(c, {1.5f, 7}, 0.25, 3);
  const cudaError_t error = cudaDeviceSynchronize();
  printf("%g %g %g\n", c[0], c[35], c[64]);
  return error;
}
