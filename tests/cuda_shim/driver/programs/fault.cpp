// A kernel's fault outlasts the context in which it happened.
#include "tests/support/cuda/driver_calls.h"

int main() {
  const CUcontext primary = start();
  const CUcontext context = newContext();
  CUmemAllocationProp properties = {CU_MEM_ALLOCATION_TYPE_PINNED};
  properties.location = {CU_MEM_LOCATION_TYPE_DEVICE, 0};
  const CUmemAccessDesc access = {properties.location, CU_MEM_ACCESS_FLAGS_PROT_READ};
  const size_t page = 2 << 20;
  CUdeviceptr base;
  CUmemGenericAllocationHandle handle;
  MUST(cuMemAddressReserve(&base, 2 * page, 0, 0, 0));
  MUST(cuMemCreate(&handle, page, &properties, 0));
  MUST(cuMemMap(base, page, 0, handle, 0));
  MUST(cuMemSetAccess(base, page, &access, 1));
  SHOW(cuMemcpyDtoH(&properties, base + page - 4, 8));
  const CUfunction add = load("add");
  MUST(launchAdd(add, base, 1, 1));
  SHOW(cuCtxSynchronize());
  SHOW(cuMemAlloc(&base, 4));
  MUST(cuCtxPushCurrent(context));
  MUST(cuCtxDestroy(context));
  SHOW(cuCtxSynchronize());
  SHOW(cuCtxDestroy(context));
  MUST(cuCtxSetCurrent(primary));
  SHOW(cuCtxSynchronize());
}
