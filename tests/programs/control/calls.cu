// Dynamically indexed local arrays, recursion, a function-pointer table and virtual calls.
// also: -G
// also: -arch=sm_75
#include "tests/support/cuda/seeded_data.h"

__device__ __noinline__ int queens(int n, u32 cols, u32 left, u32 right) {
  if (cols == (1u << n) - 1) return 1;
  int count = 0;
  for (u32 bit = 1; bit < 1u << n; bit *= 2)
    if (!((cols | left | right) & bit))
      count += queens(n, cols | bit, (left | bit) << 1, (right | bit) >> 1);
  return count;
}

__device__ u32 square(u32 x) { return x * x; }
__device__ u32 rotate(u32 x) { return x << 7 | x >> 25; }
__device__ u32 digitSum(u32 x) { return x < 10 ? x : x % 10 + digitSum(x / 10); }
__device__ u32 (*operations[3])(u32) = {square, rotate, digitSum};

struct Shape {
  __device__ virtual int area() const = 0;
  __device__ virtual int corners() const { return 4; }
};
struct Rect : Shape {
  int w, h;
  __device__ Rect(int w, int h) : w(w), h(h) {}
  __device__ int area() const override { return w * h; }
};
struct Triangle : Rect {
  __device__ Triangle(int w, int h) : Rect(w, h) {}
  __device__ int area() const override { return Rect::area() / 2; }
  __device__ int corners() const override { return 3; }
};
__device__ __noinline__ int describe(const Shape* s) { return s->area() * 10 + s->corners(); }

__global__ void exercise(const u32* in, u32* medians, int* solutions, u32* chained, int* shapes) {
  int t = blockIdx.x * blockDim.x + threadIdx.x;
  u32 sorted[23];
  for (int i = 0; i < 23; i++) {
    u32 v = in[t + i];
    int j = i;
    for (; j > 0 && sorted[j - 1] > v; j--) sorted[j] = sorted[j - 1];
    sorted[j] = v;
  }
  medians[t] = sorted[11] ^ sorted[t % 23];
  solutions[t] = queens(t % 7 + 1, 0, 0, 0);
  u32 x = in[t];
  for (int i = 0; i < 6; i++) x += operations[x % 3](x);
  chained[t] = x;
  Rect rect(t, 3);
  Triangle triangle(t, 7);
  shapes[t] = describe(in[t] & 1 ? &rect : &triangle);
}

int main() {
  const int n = 140;
  CHECK(cudaDeviceSetLimit(cudaLimitStackSize, 4096));
  Buffer<u32> in(randomBits<u32>(n + 23, 10)), medians(n), chained(n);
  Buffer<int> solutions(n), shapes(n);
  exercise<<<2, n / 2>>>(in.ptr, medians.ptr, solutions.ptr, chained.ptr, shapes.ptr);
  printHash("local arrays", medians.read());
  auto q = solutions.read();
  for (int i = 0; i < 7; i++) printf("queens(%d) = %d\n", i + 1, q[i]);
  printHash("recursion", q);
  printHash("function pointers", chained.read());
  printHash("virtual calls", shapes.read());
}
