// More threads launch a child than the limit allows at once, but far enough apart.
// nvcc: -rdc=true
#include "tests/support/cuda/show.h"

__global__ void count(int* ran) { atomicAdd(ran, 1); }

__global__ void launchAfterDelay(int* ran, long long cyclesPerBlock) {
  for (const long long start = clock64(); clock64() - start < cyclesPerBlock * blockIdx.x;)
    continue;
  count<<<1, 1>>>(ran);
}

__global__ void launchInTurns(int* ran, int turns) {
  for (int turn = 0; turn < turns; ++turn) {
    if (turn % blockDim.x == threadIdx.x) count<<<1, 1>>>(ran);
    __syncthreads();
  }
}

namespace {

void delays() {
  int* ran = zeros();
  launchAfterDelay<<<3000, 1>>>(ran, 4000);
  VALUE(fetch(ran));
}

void turns() {
  int* ran = zeros();
  launchInTurns<<<3, 1024>>>(ran, 1024);
  VALUE(fetch(ran));
}

}  // namespace

int main(int, char** arguments) { return runSection(arguments, {SECTION(delays), SECTION(turns)}); }
