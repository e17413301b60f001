// Reserving addresses, mapping memory at them, and sharing it through a file descriptor.
#include <unistd.h>

#include <cstdint>

#include "tests/support/cuda/driver_calls.h"

int main() {
  start();
  const CUfunction add = load("add");
  CUmemAllocationProp properties = {};
  properties.type = CU_MEM_ALLOCATION_TYPE_PINNED;
  properties.location = {CU_MEM_LOCATION_TYPE_DEVICE, 0};
  properties.requestedHandleTypes = CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR;
  size_t page;
  MUST(cuMemGetAllocationGranularity(&page, &properties, CU_MEM_ALLOC_GRANULARITY_MINIMUM));
  VALUE(page);

  CUdeviceptr base, other;
  SHOW(cuMemAddressReserve(&base, 0, 0, 0, 0));
  SHOW(cuMemAddressReserve(&base, 100, 0, 0, 0));
  SHOW(cuMemAddressReserve(&base, page, 3, 0, 0));
  SHOW(cuMemAddressReserve(&base, size_t{1} << 60, 0, 0, 0));
  SHOW(cuMemAddressReserve(&other, size_t{1} << 40, 0, 0, 0));
  MUST(cuMemAddressFree(other, size_t{1} << 40));
  MUST(cuMemAddressReserve(&base, 4 * page, 8 * page, 0, 0));
  VALUE(base % (8 * page));

  CUmemGenericAllocationHandle first, second, found;
  SHOW(cuMemCreate(&first, 100, &properties, 0));
  SHOW(cuMemCreate(&first, size_t{1} << 50, &properties, 0));
  MUST(cuMemCreate(&first, page, &properties, 0));
  MUST(cuMemCreate(&second, page, &properties, 0));
  SHOW(cuMemMap(base + 4096, page, 0, first, 0));
  SHOW(cuMemMap(base, 2 * page, 0, first, 0));
  MUST(cuMemMap(base, page, 0, first, 0));
  SHOW(cuMemMap(base, page, 0, second, 0));
  MUST(cuMemMap(base + page, page, 0, second, 0));
  MUST(cuMemMap(base + 2 * page, page, 0, first, 0));

  CUmemAccessDesc access = {properties.location, CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
  unsigned long long allowed = 9;
  MUST(cuMemGetAccess(&allowed, &access.location, base));
  VALUE(allowed);
  SHOW(cuMemSetAccess(base, 4 * page, &access, 1));
  MUST(cuMemSetAccess(base, 3 * page, &access, 1));
  MUST(cuMemGetAccess(&allowed, &access.location, base + page));
  VALUE(allowed);

  MUST(cuMemsetD32(base, 1, 2 * page / 4));
  MUST(launchAdd(add, base + page - 8, 4, 2));
  printWords("across two mappings", base + page - 12, 6);
  printWords("through an alias", base + 3 * page - 12, 3);
  size_t size;
  MUST(cuMemGetAddressRange(&other, &size, base + page + 8));
  VALUE((other - base) / page);
  VALUE(size / page);
  MUST(cuPointerGetAttribute(&size, CU_POINTER_ATTRIBUTE_RANGE_SIZE, base + page));
  VALUE(size / page);
  MUST(cuPointerGetAttribute(&size, CU_POINTER_ATTRIBUTE_MAPPING_SIZE, base + page));
  VALUE(size / page);

  MUST(cuMemRetainAllocationHandle(&found, reinterpret_cast<void*>(base + page + 4)));
  VALUE(found == second);
  MUST(cuMemRelease(found));
  CUmemAllocationProp read = {};
  MUST(cuMemGetAllocationPropertiesFromHandle(&read, second));
  VALUE(read.requestedHandleTypes);
  VALUE(read.location.type);

  int descriptor = -1;
  const auto type = CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR;
  MUST(cuMemExportToShareableHandle(&descriptor, second, type, 0));
  MUST(cuMemRelease(second));
  MUST(cuMemImportFromShareableHandle(&found, reinterpret_cast<void*>(intptr_t{descriptor}), type));
  close(descriptor);
  MUST(cuMemMap(base + 3 * page, page, 0, found, 0));
  MUST(cuMemSetAccess(base + 3 * page, page, &access, 1));
  printWords("imported", base + 3 * page, 3);
  MUST(cuMemRelease(found));
  MUST(cuMemRelease(first));

  SHOW(cuMemAddressFree(base, 4 * page));
  SHOW(cuMemUnmap(base, page / 2));
  SHOW(cuMemUnmap(base, 2 * page));
  SHOW(cuMemUnmap(base, 2 * page));
  printWords("still mapped elsewhere", base + 3 * page - 4, 2);
  SHOW(cuMemUnmap(base + 2 * page, 2 * page));
  SHOW(cuMemAddressFree(base, page));
  SHOW(cuMemAddressFree(base, 4 * page));
  SHOW(cuMemAddressFree(base, 4 * page));

  for (const int compression : {0, 1, 2}) {
    CUmemAllocationProp compressed = properties;
    compressed.allocFlags.compressionType = compression;
    SHOW(cuMemCreate(&first, page, &compressed, 0));
    if (compression > CU_MEM_ALLOCATION_COMP_GENERIC) break;
    MUST(cuMemGetAllocationPropertiesFromHandle(&read, first));
    VALUE(read.allocFlags.compressionType);
    MUST(cuMemRelease(first));
  }

  MUST(cuMemAddressReserve(&base, page, 0, 0, 0));
  MUST(cuMemCreate(&first, page, &properties, 0));
  MUST(cuMemMap(base, page, 0, first, 0));
  SHOW(cuMemcpyHtoD(base, &allowed, 8));
  SHOW(cuCtxSynchronize());
}
