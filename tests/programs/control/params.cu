// Kernel parameters passed by value: mixed scalars, nested and over-aligned structs, and a 3 KB
// table.
// also: -arch=sm_100
#include "tests/support/cuda/seeded_data.h"

struct Affine {
  short m[2][2];
  signed char shift;
  i64 bias;
};
struct alignas(16) Job {
  bool mirror;
  Affine stages[3];
  float4 weights;
  i64* out;
  int count;
};
struct Table {
  unsigned char bytes[3000];
};

__global__ void scalars(signed char a, double b, unsigned short c, i64 d, bool e, float f, int2 g,
                        double* out) {
  const double values[8] = {double(a), b, double(c),   double(d),
                            double(e), f, double(g.x), double(g.y)};
  out[threadIdx.x] = values[threadIdx.x];
}

__device__ __noinline__ longlong2 apply(Affine a, longlong2 p) {
  return make_longlong2(a.m[0][0] * p.x + a.m[0][1] * p.y + a.bias,
                        a.m[1][0] * p.x + a.m[1][1] * p.y + a.shift);
}

__global__ void transform(char salt, Job job) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= job.count) return;
  job.stages[i % 3].bias += i;  // each thread changes only its own copy
  longlong2 p = make_longlong2(i, job.mirror ? -salt : salt);
  for (int s = 0; s < 3; s++) p = apply(job.stages[(i + s) % 3], p);
  job.out[i] = p.x - p.y + int(job.weights.x * job.weights.w);
}

__global__ void chase(const __grid_constant__ Table table, int* out) {
  int at = threadIdx.x;
  for (int step = 0; step < 20; step++) at = (at * 7 + table.bytes[at]) % 3000;
  out[threadIdx.x] = at;
}

int main() {
  Buffer<double> echoed(8);
  scalars<<<1, 8>>>(-7, 2.5, 65000, -(1ll << 40), true, -0.125f, make_int2(3, -4), echoed.ptr);
  for (double x : echoed.read()) printf("scalar: %.3f\n", x);

  Lcg rng(4);
  Buffer<i64> points(211);
  Job job{true, {}, make_float4(1.5f, 0, 0, 8), points.ptr, 211};
  for (Affine& a : job.stages) {
    for (int k = 0; k < 4; k++) a.m[k / 2][k % 2] = short(rng.range(-300, 300));
    a.shift = static_cast<signed char>(rng.range(-128, 127));
    a.bias = rng.next();
  }
  transform<<<3, 80>>>('k', job);
  printHash("chevron launch", points.read());
  char salt = 'A';
  job.mirror = false;
  void* args[] = {&salt, &job};
  CHECK(cudaLaunchKernel(reinterpret_cast<void*>(transform), dim3(5), dim3(43), args, 0, nullptr));
  printHash("cudaLaunchKernel", points.read());

  Table table;
  for (auto& b : table.bytes) b = static_cast<unsigned char>(rng.next());
  Buffer<int> ends(100);
  chase<<<1, 100>>>(table, ends.ptr);
  printHash("table", ends.read());
}
