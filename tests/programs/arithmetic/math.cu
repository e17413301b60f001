// Device math in float and double: correctly rounded operations are hashed, transcendentals printed
// to four digits.
// also: -arch=sm_75
#include "tests/support/cuda/seeded_data.h"

constexpr int FUNCTIONS = 16, POINTS = 4, N = 256;

template <class T>
__global__ void transcendental(const T* in, T* out) {
  T x = in[threadIdx.x];
  const T r[FUNCTIONS] = {sin(x),   cos(x),         tan(x),          exp(x),
                          log(x),   pow(x, T(2.3)), atan2(x, T(-2)), tanh(x / 8),
                          cbrt(x),  log1p(x),       erf(x / 9),      lgamma(x),
                          rsqrt(x), asinh(x),       sin(x * 131072), hypot(x, T(3))};
  for (int f = 0; f < FUNCTIONS; f++) out[f * POINTS + threadIdx.x] = r[f];
}

__global__ void exactFloat(const int* in, float* out) {
  int t = threadIdx.x;
  float a = __fdiv_rn(in[t], 97.f), b = __fdiv_rn(in[t + N] | 1, 1013.f);
  const float r[12] = {a / b,           sqrtf(fabsf(a)),    fmaf(a, b, 0.1f), __fadd_rz(a, b),
                       __fmul_ru(a, b), __fmaf_rd(a, a, b), floorf(a),        rintf(b),
                       fmodf(a, b),     fminf(a, b),        ldexpf(a, -140),  __frcp_rn(b)};
  for (int k = 0; k < 12; k++) out[12 * t + k] = r[k];
}

__global__ void exactDouble(const int* in, double* out) {
  int t = threadIdx.x;
  double a = __ddiv_rn(in[t], 97.0), b = __ddiv_rn(in[t + N] | 1, 1013.0);
  const double r[10] = {
      a / b,   sqrt(fabs(a)), fma(a, b, 0.1),  __dadd_rd(a, b),      __dmul_rz(a, b),
      ceil(a), round(b),      remainder(a, b), __double2float_ru(a), double(__double2ll_rn(a))};
  for (int k = 0; k < 10; k++) out[10 * t + k] = r[k];
}

template <class T>
void printTable(const char* type) {
  const char* names[FUNCTIONS] = {"sin",   "cos",   "tan",       "exp",   "log", "pow",
                                  "atan2", "tanh",  "cbrt",      "log1p", "erf", "lgamma",
                                  "rsqrt", "asinh", "sin large", "hypot"};
  Buffer<T> in(std::vector<T>{0.375, 1.4375, 4.75, 13.125}), out(FUNCTIONS * POINTS);
  transcendental<<<1, POINTS>>>(in.ptr, out.ptr);
  auto v = out.read();
  for (int f = 0; f < FUNCTIONS; f++) {
    printf("%s %s:", type, names[f]);
    for (int p = 0; p < POINTS; p++) printf(" %.4g", double(v[f * POINTS + p]));
    printf("\n");
  }
}

int main() {
  printTable<float>("float");
  printTable<double>("double");
  Buffer<int> in(randomRange<int>(2 * N, -100000, 100000, 11));
  Buffer<float> floats(12 * N);
  Buffer<double> doubles(10 * N);
  exactFloat<<<1, N>>>(in.ptr, floats.ptr);
  exactDouble<<<1, N>>>(in.ptr, doubles.ptr);
  printHash("exact float", floats.read());
  printHash("exact double", doubles.read());
}
