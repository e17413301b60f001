// Allocation, copies, fills, pointer attributes, and operations on values in stream order.
#include "tests/support/cuda/driver_calls.h"

static void allocation() {
  CUdeviceptr pointer, base;
  void* host;
  size_t size;
  SHOW(cuMemAlloc(nullptr, 4));
  SHOW(cuMemAlloc(&pointer, 0));
  SHOW(cuMemAlloc(&pointer, size_t{1} << 50));
  SHOW(cuMemAlloc(&pointer, ~size_t{0}));
  SHOW(cuMemAllocManaged(&pointer, 0, CU_MEM_ATTACH_GLOBAL));
  SHOW(cuMemAllocManaged(&pointer, 4, 0));
  SHOW(cuMemAllocHost(&host, 0));
  SHOW(cuMemAllocPitch(&pointer, &size, 100, 3, 3));
  SHOW(cuMemAllocPitch(&pointer, &size, 0, 3, 4));
  SHOW(cuMemAllocPitch(&pointer, &size, 100, 3, 4));
  VALUE(size);
  MUST(cuMemGetAddressRange(&base, &size, pointer + 600));
  VALUE(base == pointer);
  VALUE(size);
  SHOW(cuMemGetAddressRange(&base, &size, CUdeviceptr(&size)));
  SHOW(cuMemcpyHtoD(pointer + 1535, &size, 8));
  SHOW(cuMemcpyHtoD(pointer, nullptr, 8));
  SHOW(cuMemcpyHtoD(CUdeviceptr(&base), &size, 8));
  SHOW(cuMemcpyDtoH(&size, 0, 0));
  SHOW(cuMemFreeHost(reinterpret_cast<void*>(pointer)));
  SHOW(cuMemFree(pointer));
  SHOW(cuMemFree(pointer));
}

static void fillsAndCopies() {
  const CUdeviceptr a = zeroed(64), b = zeroed(64);
  MUST(cuMemsetD32(a, 0x11223344, 3));
  MUST(cuMemsetD16Async(a + 10, 0xaabb, 4, nullptr));
  MUST(cuMemsetD2D32(a + 24, 12, 0x01020304, 2, 2));
  MUST(cuMemsetD2D16(a + 48, 8, 0x0506, 3, 2));
  MUST(cuMemsetD2D8(a + 1, 4, 0xff, 1, 2));
  printWords("filled", a, 16);
  SHOW(cuMemsetD32(a + 2, 0, 1));
  SHOW(cuMemsetD16(a + 1, 0, 1));
  SHOW(cuMemsetD32(a, 0, 17));
  SHOW(cuMemsetD2D32(a, 6, 0, 1, 2));
  SHOW(cuMemsetD2D32(a, 4, 0, 2, 2));

  unsigned host[16];
  for (unsigned i = 0; i < 16; ++i) host[i] = i + 1;
  CUDA_MEMCPY2D flat = {};
  flat.srcMemoryType = CU_MEMORYTYPE_HOST;
  flat.srcHost = host;
  flat.srcPitch = 16;
  flat.srcXInBytes = 4;
  flat.srcY = 1;
  flat.dstMemoryType = CU_MEMORYTYPE_DEVICE;
  flat.dstDevice = b;
  flat.dstPitch = 12;
  flat.WidthInBytes = 8;
  flat.Height = 2;
  MUST(cuMemcpy2D(&flat));
  flat.dstPitch = 4;
  SHOW(cuMemcpy2D(&flat));
  flat.dstPitch = 12;
  flat.dstMemoryType = CUmemorytype(0);
  SHOW(cuMemcpy2D(&flat));

  CUDA_MEMCPY3D box = {};
  box.srcMemoryType = box.dstMemoryType = CU_MEMORYTYPE_UNIFIED;
  box.srcDevice = CUdeviceptr(host);
  box.srcPitch = 8;
  box.srcHeight = 2;
  box.srcZ = 2;
  box.dstDevice = b + 32;
  box.dstPitch = 4;
  box.dstHeight = 3;
  box.WidthInBytes = 4;
  box.Height = box.Depth = 2;
  MUST(cuMemcpy3D(&box));
  MUST(cuMemcpyDtoD(b + 56, a + 4, 4));
  MUST(cuMemcpy(b + 60, CUdeviceptr(host + 15), 4));
  printWords("copied", b, 16);
}

static void describe(const char* label, CUdeviceptr pointer) {
  // The context, and the start of the range, are printed as their distance from a known value.
  CUcontext context;
  MUST(cuCtxGetCurrent(&context));
  for (const bool alone : {true, false}) {
    std::printf("%s%s:", label, alone ? "" : " in a list");
    for (const int number : {1, 2, 3, 4, 6, 8, 9, 10, 11, 12, 13, 14, 16, 17}) {
      CUpointer_attribute attribute{CUpointer_attribute(number)};
      unsigned long long value = 0xeeeeeeeeeeeeeeee;
      void* into = &value;
      const CUresult result = alone ? cuPointerGetAttribute(into, attribute, pointer + 8)
                                    : cuPointerGetAttributes(1, &attribute, &into, pointer + 8);
      if (result != CUDA_SUCCESS) {
        std::printf(" %d:E%d", number, result);
      } else if (value == reinterpret_cast<unsigned long long>(context)) {
        std::printf(" %d:context", number);
      } else if (value - pointer <= 8) {
        std::printf(" %d:+%llu", number, value - pointer);
      } else {
        std::printf(" %d:%llx", number, value);
      }
    }
    std::printf("\n");
  }
}

static void pointers() {
  CUdeviceptr managed, device = zeroed(100);
  void* pinned;
  static char pageable[100];
  MUST(cuMemAllocManaged(&managed, 100, CU_MEM_ATTACH_GLOBAL));
  MUST(cuMemHostAlloc(&pinned, 100, CU_MEMHOSTALLOC_DEVICEMAP));
  describe("device", device);
  describe("managed", managed);
  describe("pinned", CUdeviceptr(pinned));
  describe("pageable", CUdeviceptr(pageable));
  unsigned long long first, second;
  MUST(cuPointerGetAttribute(&first, CU_POINTER_ATTRIBUTE_BUFFER_ID, device));
  MUST(cuMemFree(device));
  device = zeroed(100);
  MUST(cuPointerGetAttribute(&second, CU_POINTER_ATTRIBUTE_BUFFER_ID, device));
  VALUE(first != second);
  unsigned flag = 1;
  SHOW(cuPointerSetAttribute(&flag, CU_POINTER_ATTRIBUTE_SYNC_MEMOPS, device));
  flag = 0;
  MUST(cuPointerGetAttribute(&flag, CU_POINTER_ATTRIBUTE_SYNC_MEMOPS, device));
  VALUE(flag);
  SHOW(cuPointerSetAttribute(&flag, CU_POINTER_ATTRIBUTE_IS_MANAGED, device));
  SHOW(cuPointerGetAttribute(&flag, CUpointer_attribute(99), device));
}

static void streamValues() {
  const CUdeviceptr words = zeroed(32);
  const CUfunction add = load("add");
  CUstream waiter, writer;
  MUST(cuStreamCreate(&waiter, CU_STREAM_NON_BLOCKING));
  MUST(cuStreamCreate(&writer, CU_STREAM_NON_BLOCKING));
  MUST(launchAdd(add, words + 16, 1, 1, waiter));
  MUST(cuStreamWaitValue32(waiter, words, 5, CU_STREAM_WAIT_VALUE_GEQ));
  MUST(launchAdd(add, words, 2, 0x10, waiter));
  MUST(cuStreamWriteValue32(writer, words, 4, 0));
  MUST(cuStreamSynchronize(writer));
  SHOW(cuStreamQuery(waiter));
  CUstreamBatchMemOpParams batch[2] = {};
  batch[0].writeValue = {CU_STREAM_MEM_OP_WRITE_VALUE_64, words + 8};
  batch[0].writeValue.value64 = 0x200000003;
  batch[1].writeValue = {CU_STREAM_MEM_OP_WRITE_VALUE_32, words, {6}};
  MUST(cuStreamBatchMemOp(writer, 2, batch, 0));
  printWords("after the wait", words, 5);
  SHOW(cuStreamWaitValue32(waiter, words + 1, 0, 0));
  SHOW(cuStreamWaitValue32(waiter, words, 0, 9));
}

int main() {
  start();
  allocation();
  fillsAndCopies();
  pointers();
  streamValues();
}
