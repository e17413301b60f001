// Usage: vector_atomics FORM OFFSET. A vector atomic needs the alignment of the whole vector.
#include <cstdio>
#include <cstdlib>

__global__ void add(int form, char* at) {
  if (form == 0) atomicAdd(reinterpret_cast<float2*>(at), {1, 1});
  if (form == 1) atomicAdd(reinterpret_cast<float4*>(at), {1, 1, 1, 1});
  if (form == 2) asm("red.global.add.noftz.v2.f16 [%0], {%1, %1};" ::"l"(at), "h"(short{1}));
}

int main(int, char** words) {
  char* data;
  cudaMalloc(&data, 64);
  add<<<1, 1>>>(std::atoi(words[1]), data + std::atoi(words[2]));
  std::puts(cudaGetErrorName(cudaDeviceSynchronize()));
}
