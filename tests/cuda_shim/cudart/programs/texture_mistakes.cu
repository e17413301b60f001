// Misuses a texture or surface in the way that its argument names, and prints the error.
#include <cstdio>
#include <string>

__global__ void sample(cudaTextureObject_t texture, float* out) {
  *out = tex2D<float>(texture, 1, 1);
}
__global__ void fetch(cudaTextureObject_t texture, int x, float* out) {
  *out = tex1Dfetch<float>(texture, x);
}
__global__ void slant(cudaTextureObject_t texture, float* out) {
  *out = tex2DGrad<float>(texture, 1, 1, {4, 0}, {0, 1});
}
__global__ void paint(cudaSurfaceObject_t surface, int x, int y) {
  surf2Dwrite(7.0f, surface, x, y);
}
__global__ void await(volatile int* go) {
  while (*go == 0) {
  }
}

int main(int, char** argv) {
  const std::string mistake = argv[1];
  cudaChannelFormatDesc format = cudaCreateChannelDesc<float>();
  if (mistake == "compressed") format = {8, 8, 8, 8, cudaChannelFormatKindUnsignedBlockCompressed1};
  cudaResourceDesc resource = {cudaResourceTypeArray}, linear = {cudaResourceTypeLinear};
  cudaArray_t& array = resource.res.array.array;
  const cudaError_t made =
      cudaMallocArray(&array, &format, 4, 4, mistake == "sparse" ? cudaArraySparse : 0);
  if (made != cudaSuccess) return std::puts(cudaGetErrorName(made)) < 0;

  float *out, *memory;
  int* go;
  cudaMallocManaged(&out, sizeof *out);
  cudaMallocHost(&go, sizeof *go);
  cudaMalloc(&memory, 512);
  *out = 0;
  *go = 0;
  linear.res.linear = {memory, format, 1 << 28};
  cudaTextureDesc sampler = {};
  sampler.maxAnisotropy = 8;
  cudaTextureObject_t texture, buffer;
  cudaSurfaceObject_t surface;
  cudaCreateTextureObject(&texture, &resource, &sampler, nullptr);
  cudaCreateTextureObject(&buffer, &linear, &sampler, nullptr);
  cudaCreateSurfaceObject(&surface, &resource);
  paint<<<1, 1>>>(surface, 4, 1);

  if (mistake == "destroyed-while-queued") {
    await<<<1, 1>>>(go);
    sample<<<1, 1>>>(texture, out);
    cudaDestroyTextureObject(texture);
    *static_cast<volatile int*>(go) = 1;
  } else if (mistake == "destroyed") {
    cudaDestroyTextureObject(texture);
    sample<<<1, 1>>>(texture, out);
  } else if (mistake == "freed-array") {
    cudaFreeArray(array);
    cudaMallocArray(&array, &format, 4, 4);
    paint<<<1, 1>>>(surface, 0, 0);
  } else if (mistake == "freed-memory") {
    cudaFree(memory);
    fetch<<<1, 1>>>(buffer, 0, out);
  }
  if (mistake == "null") sample<<<1, 1>>>(0, out);
  if (mistake == "texture-as-surface") paint<<<1, 1>>>(texture, 0, 0);
  if (mistake == "overstated") fetch<<<1, 1>>>(buffer, 1 << 25, out);
  if (mistake == "outside") paint<<<1, 1>>>(surface, 0, 4);
  if (mistake == "misaligned") paint<<<1, 1>>>(surface, 1, 0);
  if (mistake == "anisotropic") slant<<<1, 1>>>(texture, out);

  const cudaError_t error = cudaDeviceSynchronize();
  std::puts(cudaGetErrorName(error));
  if (error == cudaSuccess) std::printf("%g\n", *out);
}
