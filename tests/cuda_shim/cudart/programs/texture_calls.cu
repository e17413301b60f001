// Checks array copies against the same copies on the host, and the codes that misuse returns.
// It prints what fails, and then "done".
#include "tests/support/cuda/textures.h"

#define EXPECT(...) \
  if (!(__VA_ARGS__)) printf("line %d: %s\n", __LINE__, #__VA_ARGS__)

const cudaChannelFormatDesc kFloat = {32, 0, 0, 0, cudaChannelFormatKindFloat};
const cudaChannelFormatDesc kBytes = {8, 8, 8, 8, cudaChannelFormatKindUnsigned};
const auto kUp = cudaMemcpyHostToDevice, kDown = cudaMemcpyDeviceToHost;
Lcg rng(1);

using Bytes = std::vector<unsigned char>;

void mirror(Bytes& to, size_t toStart, size_t toPitch, const Bytes& from, size_t fromStart,
            size_t fromPitch, size_t width, size_t height = 1) {
  for (size_t y = 0; y < height; y++)
    memcpy(&to[toStart + y * toPitch], &from[fromStart + y * fromPitch], width);
}

// Rows are 64 bytes in `a` and `volume`, and 44 in `b`. Each `in...` is what one should hold.
void copies() {
  cudaArray_t a = randomArray(kFloat, {16, 8, 0}, 0, rng);
  cudaArray_t b = randomArray(kBytes, {11, 9, 0}, 0, rng);
  cudaArray_t volume = randomArray(kFloat, {16, 8, 4}, 0, rng);
  Bytes host = randomBits<unsigned char>(4096, 2);
  Buffer<unsigned char> device(randomBits<unsigned char>(4096, 3));
  Bytes inA = contents(a), inB = contents(b), inVolume = contents(volume);
  Bytes inHost = host, inDevice = device.read();
  const auto within = cudaMemcpyDeviceToDevice, any = cudaMemcpyDefault;

  CHECK(cudaMemcpyToArray(a, 8, 1, &host[0], 200, kUp));
  mirror(inA, 64 + 8, 0, inHost, 0, 0, 200);
  CHECK(cudaMemcpy2DToArray(b, 4, 2, device.ptr, 64, 24, 5, within));
  mirror(inB, 2 * 44 + 4, 44, inDevice, 0, 64, 24, 5);
  CHECK(cudaMemcpyArrayToArray(b, 12, 6, a, 40, 2, 100));
  mirror(inB, 6 * 44 + 12, 0, inA, 2 * 64 + 40, 0, 100);
  CHECK(cudaMemcpy2DArrayToArray(a, 20, 5, b, 0, 1, 36, 3));
  mirror(inA, 5 * 64 + 20, 64, inB, 44, 44, 36, 3);
  CHECK(cudaMemcpyFromArray(&host[400], b, 4, 0, 152, kDown));
  mirror(inHost, 400, 0, inB, 4, 0, 152);
  CHECK(cudaMemcpy2DFromArray(&host[1200], 80, a, 12, 3, 40, 4, any));
  mirror(inHost, 1200, 80, inA, 3 * 64 + 12, 64, 40, 4);

  cudaStream_t stream;
  CHECK(cudaStreamCreate(&stream));
  CHECK(cudaMemcpyToArrayAsync(a, 0, 7, device.ptr, 60, any, stream));
  mirror(inA, 7 * 64, 0, inDevice, 0, 0, 60);
  CHECK(cudaMemcpy2DToArrayAsync(b, 32, 0, &host[3600], 16, 12, 2, kUp, stream));
  mirror(inB, 32, 44, inHost, 3600, 16, 12, 2);
  CHECK(cudaMemcpyFromArrayAsync(device.ptr + 2000, a, 4, 6, 90, within, stream));
  mirror(inDevice, 2000, 0, inA, 6 * 64 + 4, 0, 90);
  CHECK(cudaMemcpy2DFromArrayAsync(device.ptr + 2400, 48, b, 0, 0, 44, 9, any, stream));
  mirror(inDevice, 2400, 48, inB, 0, 44, 44, 9);

  cudaMemcpy3DParms box = {nullptr,   {0, 1, 1}, {device.ptr, 64, 16, 6}, volume, {3, 2, 1}, {},
                           {9, 5, 3}, within};
  CHECK(cudaMemcpy3DAsync(&box, stream));
  for (int z = 1; z < 4; z++)
    mirror(inVolume, (z * 8 + 2) * 64 + 12, 64, inDevice, (z * 6 + 1) * 64, 64, 36, 5);
  box = {b, {1, 1, 0}, {}, volume, {6, 0, 0}, {}, {10, 4, 1}, within};
  CHECK(cudaMemcpy3DAsync(&box, stream));
  mirror(inVolume, 24, 64, inB, 44 + 4, 44, 40, 4);
  CHECK(cudaStreamSynchronize(stream));

  EXPECT(host == inHost);
  EXPECT(device.read() == inDevice);
  EXPECT(contents(a) == inA);
  EXPECT(contents(b) == inB);
  EXPECT(contents(volume) == inVolume);
}

void wrongCopies() {
  cudaArray_t a = randomArray(kFloat, {16, 8, 0}, 0, rng),
              b = randomArray(kFloat, {16, 8, 0}, 0, rng);
  cudaArray_t volume = randomArray(kFloat, {16, 8, 4}, 0, rng);
  u32 host[1024] = {};
  EXPECT(cudaMemcpy2DToArray(a, 0, 0, host, 64, 64, 9, kUp) == cudaErrorInvalidValue);
  EXPECT(cudaMemcpy2DToArray(a, 4, 0, host, 64, 64, 1, kUp) == cudaErrorInvalidValue);
  EXPECT(cudaMemcpy2DToArray(a, 0, 0, host, 32, 64, 2, kUp) == cudaErrorInvalidPitchValue);
  EXPECT(cudaMemcpy2DToArray(a, 0, 0, host, 32, 64, 1, kUp) == cudaErrorInvalidValue);
  EXPECT(cudaMemcpy2DToArray(a, 0, 0, host, 0, 64, 1, kUp) == cudaSuccess);
  EXPECT(cudaMemcpy2DToArray(a, 99, 99, host, 64, 4, 0, kUp) == cudaSuccess);
  EXPECT(cudaMemcpy2DToArray(a, 0, 0, host, 64, 64, 1, kDown) == cudaErrorInvalidMemcpyDirection);
  EXPECT(cudaMemcpy2DToArray(a, 0, 0, host, 64, 64, 1, cudaMemcpyDeviceToDevice) ==
         cudaErrorInvalidValue);
  EXPECT(cudaMemcpy2DToArray(nullptr, 0, 0, host, 64, 64, 1, kUp) ==
         cudaErrorInvalidResourceHandle);
  EXPECT(cudaMemcpy2DFromArray(host, 32, a, 0, 0, 64, 2, kDown) == cudaErrorInvalidPitchValue);
  EXPECT(cudaMemcpy2DFromArray(host, 64, a, 0, 0, 64, 1, kUp) == cudaErrorInvalidMemcpyDirection);
  EXPECT(cudaMemcpy2DArrayToArray(a, 0, 0, b, 0, 0, 16, 1, kUp) == cudaErrorInvalidMemcpyDirection);
  EXPECT(cudaMemcpyToArray(a, 8, 0, host, 512, kUp) == cudaErrorInvalidValue);
  EXPECT(cudaMemcpyToArray(a, 68, 0, host, 4, kUp) == cudaErrorInvalidValue);
  EXPECT(cudaMemcpyFromArray(host, volume, 0, 0, 516, kDown) == cudaErrorInvalidValue);
  const auto copy3D = [&](size_t pitch, size_t rows, cudaExtent extent,
                          cudaArray_t from = nullptr) {
    const cudaMemcpy3DParms p = {from, {}, {host, pitch, 16, rows}, volume, {}, {}, extent, kUp};
    return cudaMemcpy3D(&p);
  };
  EXPECT(copy3D(64, 8, {16, 8, 5}) == cudaErrorInvalidValue);
  EXPECT(copy3D(32, 8, {16, 8, 4}) == cudaErrorInvalidValue);
  EXPECT(copy3D(0, 0, {16, 1, 1}) == cudaSuccess);
  EXPECT(copy3D(64, 4, {16, 8, 4}) == cudaErrorInvalidPitchValue);
  EXPECT(copy3D(64, 8, {16, 8, 0}) == cudaSuccess);
  EXPECT(copy3D(64, 8, {4, 4, 1}, a) == cudaErrorInvalidValue);
}

cudaError_t create(cudaResourceDesc resource, cudaTextureDesc sampler = {},
                   const cudaResourceViewDesc* view = nullptr) {
  cudaTextureObject_t texture;
  return cudaCreateTextureObject(&texture, &resource, &sampler, view);
}

void objects() {
  const cudaResourceDesc floats = resourceOf(randomArray(kFloat, {16, 8, 0}, 0, rng));
  const cudaResourceDesc bytes = resourceOf(randomArray(kBytes, {16, 8, 0}, 0, rng));
  Buffer<char> memory(4096);
  const auto linear = [&](size_t offset) {
    cudaResourceDesc resource = {cudaResourceTypeLinear};
    resource.res.linear = {memory.ptr + offset, kFloat, 64};
    return resource;
  };
  const auto pitched = [&](size_t height, size_t pitch) {
    cudaResourceDesc resource = {cudaResourceTypePitch2D};
    resource.res.pitch2D = {memory.ptr, kFloat, 8, height, pitch};
    return resource;
  };
  const auto viewed = [&](cudaResourceViewDesc view) { return create(floats, {}, &view); };
  cudaTextureDesc seamless = {};
  seamless.seamlessCubemap = 1;
  EXPECT(create(resourceOf(nullptr)) == cudaErrorInvalidResourceHandle);
  EXPECT(create(floats, {{cudaTextureAddressMode(4)}}) == cudaErrorInvalidValue);
  EXPECT(create(floats, {{}, cudaFilterModePoint, cudaReadModeNormalizedFloat}) ==
         cudaErrorInvalidNormSetting);
  EXPECT(create(bytes, {{}, cudaFilterModeLinear}) == cudaErrorInvalidFilterSetting);
  EXPECT(create(floats, seamless) == cudaErrorInvalidValue);
  EXPECT(create(linear(256)) == cudaErrorInvalidValue);
  EXPECT(create(linear(512)) == cudaSuccess);
  EXPECT(create(pitched(8, 48)) == cudaErrorInvalidValue);
  EXPECT(create(pitched(65001, 32)) == cudaErrorInvalidValue);
  EXPECT(viewed({cudaResViewFormatUnsignedChar4, 16, 8}) == cudaSuccess);
  EXPECT(viewed({cudaResViewFormatUnsignedChar1, 16, 8}) == cudaErrorInvalidValue);
  EXPECT(viewed({cudaResViewFormatFloat1, 8, 8}) == cudaErrorInvalidValue);
  EXPECT(viewed({cudaResViewFormatFloat1, 16, 8, 0, 0, 1}) == cudaErrorInvalidValue);

  cudaResourceDesc resource = linear(0);
  cudaSurfaceObject_t surface;
  EXPECT(cudaCreateSurfaceObject(&surface, &resource) == cudaErrorInvalidValue);
  CHECK(cudaCreateSurfaceObject(&surface, &bytes));
  CHECK(cudaGetSurfaceObjectResourceDesc(&resource, surface));
  EXPECT(resource.res.array.array == bytes.res.array.array);

  cudaTextureDesc sampler = {{cudaAddressModeMirror}, cudaFilterModeLinear};
  cudaResourceViewDesc view = {cudaResViewFormatHalf2, 16, 8};
  cudaTextureObject_t texture;
  CHECK(cudaCreateTextureObject(&texture, &floats, &sampler, &view));
  sampler = {};
  view = {};
  CHECK(cudaGetTextureObjectResourceDesc(&resource, texture));
  CHECK(cudaGetTextureObjectTextureDesc(&sampler, texture));
  CHECK(cudaGetTextureObjectResourceViewDesc(&view, texture));
  EXPECT(resource.res.array.array == floats.res.array.array);
  EXPECT(sampler.addressMode[0] == cudaAddressModeMirror &&
         sampler.filterMode == cudaFilterModeLinear);
  EXPECT(view.format == cudaResViewFormatHalf2 && view.height == 8);
  EXPECT(cudaGetSurfaceObjectResourceDesc(&resource, texture) == cudaErrorInvalidValue);
  EXPECT(cudaDestroyTextureObject(texture) == cudaSuccess);
  EXPECT(cudaDestroyTextureObject(texture) == cudaSuccess);
  EXPECT(cudaGetTextureObjectTextureDesc(&sampler, texture) == cudaErrorInvalidValue);
  const cudaChannelFormatDesc widest = channels(kFloat.f, 32, 4);
  size_t texels;
  CHECK(cudaDeviceGetTexture1DLinearMaxWidth(&texels, &widest, 0));
  EXPECT(texels == 1 << 28);
}

int main() {
  for (auto part : {copies, wrongCopies, objects}) {
    part();
    cudaGetLastError();
  }
  puts("done");
}
