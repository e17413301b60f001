// What the runtime and driver APIs share in one process, and what each keeps to itself.
// Its expectations were written from docs/driver.md, not recorded. It prints the checks that fail.
#include <map>
#include <string>

#include "tests/support/cuda/driver_calls.h"

#define EXPECT(...) \
  if (!(__VA_ARGS__)) std::printf("FAILED %s\n", #__VA_ARGS__)

__device__ int variable = 5;
__global__ void increment() { ++variable; }

bool primaryIsActive() {
  unsigned flags;
  int active = 0;
  MUST(cuDevicePrimaryCtxGetState(0, &flags, &active));
  return active != 0;
}

void contexts() {
  MUST(cuInit(0));
  CUgraph graph;
  CUcontext current;
  MUST(cuGraphCreate(&graph, 0));
  MUST(cuCtxGetCurrent(&current));
  EXPECT(current == nullptr && !primaryIsActive());
  MUST(cudaGraphDestroy(graph));
  MUST(cuCtxGetCurrent(&current));
  EXPECT(current != nullptr && primaryIsActive());
}

size_t failInTheRuntimeApi(int) {
  cudaSetDevice(-1);
  return 0;
}

void errors() {
  MUST(cudaSetDevice(0));
  EXPECT(cuEventCreate(nullptr, 0) == CUDA_ERROR_INVALID_VALUE);
  EXPECT(cudaGetLastError() == cudaSuccess);
  EXPECT(cudaEventCreateWithFlags(nullptr, 0) == cudaErrorInvalidValue);
  EXPECT(cudaGetLastError() == cudaErrorInvalidValue);

  CUfunction function;
  int grid, block;
  MUST(cudaGetFuncBySymbol(&function, reinterpret_cast<void*>(increment)));
  MUST(cuOccupancyMaxPotentialBlockSize(&grid, &block, function, failInTheRuntimeApi, 0, 0));
  EXPECT(cudaGetLastError() == cudaErrorInvalidDevice);
}

void textures() {
  MUST(cudaSetDevice(0));
  const CUDA_ARRAY_DESCRIPTOR shape{16, 4, CU_AD_FORMAT_UNORM_INT16X2, 2};
  CUarray array;
  cudaChannelFormatDesc channels;
  MUST(cuArrayCreate(&array, &shape));
  MUST(cudaGetChannelDesc(&channels, cudaArray_t(array)));
  EXPECT(channels.f == cudaChannelFormatKindUnsignedNormalized16X2 && channels.y == 16);

  cudaResourceDesc resource{cudaResourceTypeLinear};
  resource.res.linear = {nullptr, cudaCreateChannelDesc<short2>(), 1024};
  MUST(cudaMalloc(&resource.res.linear.devPtr, 1024));
  const cudaTextureDesc sampling{};
  cudaTextureObject_t texture;
  MUST(cudaCreateTextureObject(&texture, &resource, &sampling, nullptr));
  CUDA_RESOURCE_DESC seen;
  CUDA_TEXTURE_DESC flags;
  MUST(cuTexObjectGetResourceDesc(&seen, texture));
  MUST(cuTexObjectGetTextureDesc(&flags, texture));
  const auto& line = seen.res.linear;
  EXPECT(line.devPtr == CUdeviceptr(resource.res.linear.devPtr) && line.sizeInBytes == 1024);
  EXPECT(line.format == CU_AD_FORMAT_SIGNED_INT16 && line.numChannels == 2);
  EXPECT(flags.flags == CU_TRSF_READ_AS_INTEGER);
}

void attributes() {
  CUfunction function;
  int bytes;
  MUST(cudaGetFuncBySymbol(&function, reinterpret_cast<void*>(increment)));
  EXPECT(cudaFuncSetAttribute(static_cast<const void*>(function),
                              cudaFuncAttributeMaxDynamicSharedMemorySize,
                              1000) == cudaErrorInvalidResourceHandle);
  MUST(cuFuncGetAttribute(&bytes, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, function));
  EXPECT(bytes == 48 << 10);
}

void unloading() {
  cudaKernel_t kernel;
  CUlibrary library;
  int value;
  increment<<<1, 1>>>();
  MUST(cudaGetKernel(&kernel, increment));
  MUST(cuKernelGetLibrary(&library, kernel));
  MUST(cuLibraryUnload(library));
  increment<<<1, 1>>>();
  MUST(cudaMemcpyFromSymbol(&value, variable, sizeof value));
  EXPECT(value == 7);
}

int main(int, char** argv) {
  const std::map<std::string, void (*)()> parts{{"contexts", contexts},
                                                {"errors", errors},
                                                {"textures", textures},
                                                {"attributes", attributes},
                                                {"unloading", unloading}};
  parts.at(argv[1])();
  std::printf("done\n");
}
