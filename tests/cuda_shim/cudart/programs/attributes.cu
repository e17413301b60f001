// The value of each device attribute, by number, in the runtime API and in the driver API.
#include <cuda.h>

#include <cstdio>

int main() {
  cuInit(0);
  for (int number = 1; number <= CU_DEVICE_ATTRIBUTE_MAX; ++number) {
    int value = 0, driver = 0;
    const cudaError_t status = cudaDeviceGetAttribute(&value, cudaDeviceAttr(number), 0);
    const CUresult result = cuDeviceGetAttribute(&driver, CUdevice_attribute(number), 0);
    std::printf("%d: %d with status %d, %d with status %d\n", number, value, status, driver,
                result);
  }
}
