// Arrays, and texture and surface objects.
#include "tests/support/cuda/driver_calls.h"

static const char* const kKernels = PTX_HEADER R"(
.visible .entry sample(.param .u64 out, .param .u64 texture, .param .f32 x) {
  .reg .u64 %p, %t;
  .reg .f32 %x, %r, %g, %b, %a;
  ld.param.u64 %p, [out];
  ld.param.u64 %t, [texture];
  ld.param.f32 %x, [x];
  tex.2d.v4.f32.f32 {%r, %g, %b, %a}, [%t, {%x, %x}];
  st.f32 [%p], %r;
}
.visible .entry paint(.param .u64 surface) {
  .reg .u64 %s;
  .reg .b16 %v;
  .reg .b32 %i;
  ld.param.u64 %s, [surface];
  mov.b16 %v, 0xee;
  mov.b32 %i, 1;
  sust.b.2d.b8.trap [%s, {%i, %i}], {%v};
})";

static void sample(const char* label, const CUDA_RESOURCE_DESC& resource, CUfilter_mode filter,
                   unsigned flags, float x) {
  CUDA_TEXTURE_DESC sampling = {}, read;
  sampling.filterMode = filter;
  sampling.flags = flags;
  CUtexObject texture;
  const CUresult result = cuTexObjectCreate(&texture, &resource, &sampling, nullptr);
  if (result != CUDA_SUCCESS) return void(std::printf("%s: %s\n", label, nameOf(result)));
  CUdeviceptr out = zeroed(4);
  void* arguments[] = {&out, &texture, &x};
  MUST(cuLaunchKernel(load("sample", kKernels), 1, 1, 1, 1, 1, 1, 0, nullptr, arguments, nullptr));
  printWords(label, out, 1);
  MUST(cuTexObjectGetTextureDesc(&read, texture));
  VALUE(read.flags);
  CUDA_RESOURCE_DESC source;
  MUST(cuTexObjectGetResourceDesc(&source, texture));
  VALUE(source.resType == resource.resType && source.res.array.hArray == resource.res.array.hArray);
  MUST(cuTexObjectDestroy(texture));
}

int main() {
  start();
  CUarray array;
  CUDA_ARRAY_DESCRIPTOR shape = {4, 2, CU_AD_FORMAT_UNSIGNED_INT8, 3};
  SHOW(cuArrayCreate(&array, &shape));
  shape.NumChannels = 1;
  MUST(cuArrayCreate(&array, &shape));
  CUDA_ARRAY3D_DESCRIPTOR read;
  MUST(cuArray3DGetDescriptor(&read, array));
  std::printf("%zux%zux%zu format %d x%u\n", read.Width, read.Height, read.Depth, read.Format,
              read.NumChannels);

  unsigned char texels[8] = {0, 51, 102, 153, 204, 255, 6, 7};
  CUDA_MEMCPY2D copy = {};
  copy.srcMemoryType = CU_MEMORYTYPE_HOST;
  copy.srcHost = texels;
  copy.srcPitch = copy.WidthInBytes = 4;
  copy.dstMemoryType = CU_MEMORYTYPE_ARRAY;
  copy.dstArray = array;
  copy.Height = 3;
  SHOW(cuMemcpy2D(&copy));
  copy.Height = 2;
  MUST(cuMemcpy2D(&copy));

  CUDA_RESOURCE_DESC resource = {CU_RESOURCE_TYPE_ARRAY, {{array}}};
  sample("normalised", resource, CU_TR_FILTER_MODE_POINT, 0, 1.5f);
  sample("integer", resource, CU_TR_FILTER_MODE_POINT, CU_TRSF_READ_AS_INTEGER, 1.5f);
  sample("filtered", resource, CU_TR_FILTER_MODE_LINEAR, CU_TRSF_NORMALIZED_COORDINATES, 0.5f);

  CUsurfObject surface;
  MUST(cuSurfObjectCreate(&surface, &resource));
  void* arguments[] = {&surface};
  MUST(cuLaunchKernel(load("paint", kKernels), 1, 1, 1, 1, 1, 1, 0, nullptr, arguments, nullptr));
  const CUdeviceptr out = zeroed(1024);
  copy = {};
  copy.srcMemoryType = CU_MEMORYTYPE_ARRAY;
  copy.srcArray = array;
  copy.dstMemoryType = CU_MEMORYTYPE_DEVICE;
  copy.dstDevice = out;
  copy.dstPitch = copy.WidthInBytes = 4;
  copy.Height = 2;
  MUST(cuMemcpy2D(&copy));
  printWords("painted", out, 2);
  MUST(cuSurfObjectDestroy(surface));
  MUST(cuArrayDestroy(array));
  SHOW(cuArrayDestroy(nullptr));

  MUST(cuMemsetD32(out + 512, 0x40400000, 4));
  resource = {CU_RESOURCE_TYPE_PITCH2D};
  resource.res.pitch2D = {out, CU_AD_FORMAT_FLOAT, 1, 4, 2, 512};
  sample("pitched floats", resource, CU_TR_FILTER_MODE_POINT, 0, 1.5f);
  resource.res.pitch2D.format = CU_AD_FORMAT_UNSIGNED_INT32;
  sample("pitched words", resource, CU_TR_FILTER_MODE_POINT, 0, 1.5f);

  shape = {4, 0, CU_AD_FORMAT_SIGNED_INT16, 2};
  MUST(cuArrayCreate(&array, &shape));
  MUST(cuMemcpyHtoA(array, 4, texels, 8));
  MUST(cuMemcpyAtoD(out, array, 8, 4));
  printWords("through a 1-D array", out, 1);

  CUmipmappedArray mipmap;
  const CUDA_ARRAY3D_DESCRIPTOR volume = {8, 4, 2, CU_AD_FORMAT_HALF, 4, 0};
  MUST(cuMipmappedArrayCreate(&mipmap, &volume, 3));
  MUST(cuMipmappedArrayGetLevel(&array, mipmap, 1));
  MUST(cuArray3DGetDescriptor(&read, array));
  std::printf("%zux%zux%zu format %d x%u\n", read.Width, read.Height, read.Depth, read.Format,
              read.NumChannels);
  SHOW(cuMipmappedArrayGetLevel(&array, mipmap, 3));
  MUST(cuMipmappedArrayDestroy(mipmap));
}
