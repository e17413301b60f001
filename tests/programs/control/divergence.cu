// Divergent control flow: a per-thread bytecode interpreter, nested branches, and loops with break
// and continue.
// also: -G
#include "tests/support/cuda/seeded_data.h"

constexpr int CODE = 64;

__global__ void interpret(const unsigned char* code, u32* out) {
  int t = blockIdx.x * blockDim.x + threadIdx.x;
  u32 a = t, b = 12345;
  int pc = t % CODE;
  for (int fuel = 0; fuel < 100; fuel++) {
    int op = code[pc];
    pc = (pc + 1) % CODE;
    switch (op) {
      case 0: a += b; break;
      case 1: b ^= a << 3; break;
      case 2: a = a * 33 + 1; [[fallthrough]];
      case 3: b += a >> 5; break;
      case 4:
        if (a & 4) pc = b % CODE;
        break;
      case 5:
        for (u32 k = a & 7; k > 0; k--) b = b * 5 + k;
        break;
      case 6:
        if (b & 1) continue;
        a = ~a;
        break;
      case 7:
        if (a % 11 == 0) {
          out[t] = fuel;
          return;
        }
        break;
      case 8: a /= (b & 255) + 1; break;
      default: a ^= b * op;
    }
    b++;
  }
  out[t] = a ^ b;
}

__global__ void classify(int* out) {
  int n = blockIdx.x * blockDim.x + threadIdx.x + 2, result = 0;
  if (n % 2) {
    int d = 3;
    for (; d * d <= n; d += 2)
      if (n % d == 0) break;
    if (d * d > n)
      result = -1;
    else if (d == 3)
      result = n / 3;
    else
      result = d;
  } else {
    for (u64 x = n; x != 1; result++) {
      if (result == 120) break;
      x = x & 1 ? 3 * x + 1 : x / 2;
    }
  }
  // The warp must have reconverged for the exchange to see both sides.
  out[n - 2] = result * 1000 + __shfl_xor_sync(0xffffffffu, result, 1);
}

int main() {
  Buffer<unsigned char> code(randomRange<unsigned char>(CODE, 0, 10, 5));
  Buffer<u32> results(7 * 100);
  interpret<<<7, 100>>>(code.ptr, results.ptr);
  auto r = results.read();
  printHash("interpreter", r);
  printf("samples: %u %u %u\n", r[0], r[333], r[699]);
  Buffer<int> classes(12 * 96);
  classify<<<12, 96>>>(classes.ptr);
  auto c = classes.read();
  printHash("classify", c);
  printf("samples: %d %d %d\n", c[52], c[95], c[1000]);
}
