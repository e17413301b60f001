// Copies and fills of every form, in both APIs, with good and bad arguments.
#include <functional>
#include <numeric>
#include <vector>

#include "tests/support/cuda/sweep.h"

__device__ char table[64];
__constant__ char fixed[64];
char hostOnly[64];

__global__ void keep() { table[0] = fixed[0]; }

/// Runs until it is let go, or for 20 ms.
__global__ void hold(volatile int* open) {
  const auto now = [] {
    unsigned long long time;
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(time));
    return time;
  };
  for (const auto start = now(); *open == 0 && now() - start < 20'000'000;) __nanosleep(1000);
  open[1] = 1;
}

namespace {

using Kind = cudaMemcpyKind;
constexpr Kind kKinds[] = {cudaMemcpyHostToHost,     cudaMemcpyHostToDevice, cudaMemcpyDeviceToHost,
                           cudaMemcpyDeviceToDevice, cudaMemcpyDefault,      Kind(5)};
constexpr CUmemorytype kTypes[] = {CU_MEMORYTYPE_HOST, CU_MEMORYTYPE_DEVICE, CU_MEMORYTYPE_UNIFIED};

cudaMemcpy3DParms box(void* to, void* from, cudaExtent extent, Kind kind = cudaMemcpyDefault) {
  cudaMemcpy3DParms p{};
  p.dstPtr = {to, 16, 16, 4};
  p.srcPtr = {from, 16, 16, 4};
  p.extent = extent;
  p.kind = kind;
  return p;
}

cudaError_t copy3D(const cudaMemcpy3DParms& p) { return cudaMemcpy3D(&p); }
cudaError_t copy3DAsync(const cudaMemcpy3DParms& p) { return cudaMemcpy3DAsync(&p); }

cudaError_t copy3DPeer(const cudaMemcpy3DParms& p) {
  const cudaMemcpy3DPeerParms peer{p.srcArray, p.srcPos, p.srcPtr, 0,       p.dstArray,
                                   p.dstPos,   p.dstPtr, 0,        p.extent};
  return cudaMemcpy3DPeer(&peer);
}

/// Adds a node to a new graph, and runs that if it can.
template <class Add>
cudaError_t runNode(Add add) {
  const cudaGraph_t graph = newGraph();
  cudaGraphNode_t node = nullptr;
  const auto status = static_cast<cudaError_t>(add(&node, graph));
  if (cudaGraphExec_t exec = nullptr; status == cudaSuccess) {
    if (const int code = codeOf(cudaGraphInstantiate(&exec, graph)))
      return cudaError_t(1000 + code);
    MUST(cudaGraphLaunch(exec, nullptr));
    MUST(cudaDeviceSynchronize());
    MUST(cudaGraphExecDestroy(exec));
  }
  MUST(cudaGraphDestroy(graph));
  return status;
}

cudaError_t copy3DNode(const cudaMemcpy3DParms& p) {
  return runNode([&](auto... place) { return cudaGraphAddMemcpyNode(place..., nullptr, 0, &p); });
}

/// The same copy in the driver API, whose positions and widths are taken as bytes.
CUDA_MEMCPY3D forDriver(const cudaMemcpy3DParms& p) {
  CUDA_MEMCPY3D c{};
  c.srcXInBytes = p.srcPos.x, c.srcY = p.srcPos.y, c.srcZ = p.srcPos.z;
  c.srcMemoryType = p.srcArray != nullptr ? CU_MEMORYTYPE_ARRAY : CU_MEMORYTYPE_UNIFIED;
  c.srcHost = p.srcPtr.ptr, c.srcDevice = addressOf(p.srcPtr.ptr), c.srcArray = CUarray(p.srcArray);
  c.srcPitch = p.srcPtr.pitch, c.srcHeight = p.srcPtr.ysize;
  c.dstXInBytes = p.dstPos.x, c.dstY = p.dstPos.y, c.dstZ = p.dstPos.z;
  c.dstMemoryType = p.dstArray != nullptr ? CU_MEMORYTYPE_ARRAY : CU_MEMORYTYPE_UNIFIED;
  c.dstHost = p.dstPtr.ptr, c.dstDevice = addressOf(p.dstPtr.ptr), c.dstArray = CUarray(p.dstArray);
  c.dstPitch = p.dstPtr.pitch, c.dstHeight = p.dstPtr.ysize;
  c.WidthInBytes = p.extent.width, c.Height = p.extent.height, c.Depth = p.extent.depth;
  return c;
}

cudaError_t driver3D(const cudaMemcpy3DParms& p) {
  const CUDA_MEMCPY3D copy = forDriver(p);
  return cudaError_t(cuMemcpy3D(&copy));
}

cudaError_t driver3DPeer(const cudaMemcpy3DParms& p) {
  const CUDA_MEMCPY3D copy = forDriver(p);
  CUDA_MEMCPY3D_PEER peer;
  std::memcpy(&peer, &copy, sizeof peer);
  peer.srcContext = peer.dstContext = currentContext();
  return cudaError_t(cuMemcpy3DPeer(&peer));
}

cudaError_t driver3DNode(const cudaMemcpy3DParms& p) {
  const CUDA_MEMCPY3D copy = forDriver(p);
  return runNode([&](auto... place) {
    return cuGraphAddMemcpyNode(place..., nullptr, 0, &copy, currentContext());
  });
}

CUDA_MEMCPY2D flattened(const CUDA_MEMCPY3D& c) {
  return {c.srcXInBytes, c.srcY,        c.srcMemoryType, c.srcHost,       c.srcDevice, c.srcArray,
          c.srcPitch,    c.dstXInBytes, c.dstY,          c.dstMemoryType, c.dstHost,   c.dstDevice,
          c.dstArray,    c.dstPitch,    c.WidthInBytes,  c.Height};
}

cudaError_t driver2D(const cudaMemcpy3DParms& p) {
  const CUDA_MEMCPY2D copy = flattened(forDriver(p));
  return cudaError_t(cuMemcpy2D(&copy));
}

cudaError_t driver2DUnaligned(const cudaMemcpy3DParms& p) {
  const CUDA_MEMCPY2D copy = flattened(forDriver(p));
  return cudaError_t(cuMemcpy2DUnaligned(&copy));
}

cudaError_t fill3D(const cudaMemcpy3DParms& p) { return cudaMemset3D(p.dstPtr, 1, p.extent); }

struct BoxForm {
  const char* name;
  cudaError_t (*call)(const cudaMemcpy3DParms&);
};
#define FORM(name) \
  BoxForm { #name, name }

cudaError_t batch(void* to, const void* from, size_t size, cudaStream_t stream,
                  cudaMemcpySrcAccessOrder order = cudaMemcpySrcAccessOrderStream) {
  cudaMemcpyAttributes attributes{order};
  size_t first = 0;
  return cudaMemcpyBatchAsync(&to, &from, &size, 1, &attributes, &first, 1, stream);
}

/// A group for each kind of target, with a letter for each kind of source.
template <class Call>
void everyPair(const char* name, int variant, Call call) {
  static const Buffers targets, sources;
  Row row("%s %d", name, variant);
  for (char* to : targets) {
    for (char* from : sources) row.add(call(to, from));
    row.gap();
  }
  row.add(cudaDeviceSynchronize());
}
#define PAIRS(name, variant, ...) \
  everyPair(name, variant, [&](char* to, char* from) { return __VA_ARGS__; })

void directions() {
  const cudaStream_t stream = newStream();
  for (const Kind kind : kKinds) {
    PAIRS("cudaMemcpy", kind, cudaMemcpy(to, from, 8, kind));
    PAIRS("cudaMemcpyAsync", kind, cudaMemcpyAsync(to, from, 8, kind, stream));
  }
  PAIRS("cudaMemcpyPeer", 0, cudaMemcpyPeer(to, 0, from, 0, 8));
  PAIRS("cudaMemcpyBatchAsync", 0, batch(to, from, 8, stream));
}

void directionsOfBoxes() {
  for (const Kind kind : kKinds) {
    PAIRS("cudaMemcpy2D", kind, cudaMemcpy2D(to, 16, from, 16, 8, 2, kind));
    PAIRS("cudaMemcpy3D", kind, copy3D(box(to, from, {8, 2, 2}, kind)));
  }
  PAIRS("cudaMemcpy3DPeer", 0, copy3DPeer(box(to, from, {8, 2, 2})));
}

void directionsOfNodes() {
  for (const Kind kind : kKinds) {
    PAIRS("3-D node", kind, copy3DNode(box(to, from, {8, 2, 2}, kind)));
    PAIRS("1-D node", kind, runNode([&](auto... place) {
            return cudaGraphAddMemcpyNode1D(place..., nullptr, 0, to, from, 8, kind);
          }));
  }
}

void directionsInDriver() {
  const CUcontext context = currentContext();
  PAIRS("cuMemcpy", 0, cuMemcpy(addressOf(to), addressOf(from), 8));
  PAIRS("cuMemcpyHtoD", 0, cuMemcpyHtoD(addressOf(to), from, 8));
  PAIRS("cuMemcpyDtoH", 0, cuMemcpyDtoH(to, addressOf(from), 8));
  PAIRS("cuMemcpyDtoD", 0, cuMemcpyDtoD(addressOf(to), addressOf(from), 8));
  PAIRS("cuMemcpyPeer", 0, cuMemcpyPeer(addressOf(to), context, addressOf(from), context, 8));
  for (const CUmemorytype target : kTypes) {
    for (const CUmemorytype source : kTypes) {
      everyPair("cuMemcpy3D", 10 * target + source, [&](char* to, char* from) {
        CUDA_MEMCPY3D copy = forDriver(box(to, from, {8, 2, 2}));
        copy.dstMemoryType = target, copy.srcMemoryType = source;
        return cuMemcpy3D(&copy);
      });
    }
  }
}

/// A group for each direction, with a letter for each kind of memory.
template <class Call>
void everyKind(const char* name, Call call) {
  static const Buffers buffers;
  Row row("%s", name);
  for (const Kind kind : kKinds) {
    for (char* memory : buffers) row.add(call(memory, kind));
    row.gap();
  }
}
#define KINDS(...) everyKind(#__VA_ARGS__, [&](char* memory, Kind kind) { return __VA_ARGS__; })

cudaMemcpy3DParms withArrays(cudaMemcpy3DParms p, cudaArray_t to, cudaArray_t from) {
  p.dstArray = to, p.srcArray = from;
  return p;
}

void directionsOfArraysAndSymbols() {
  const cudaArray_t array = newArray({4, 4}), other = newArray({4, 4});
  KINDS(cudaMemcpyToSymbol(table, memory, 8, 0, kind));
  KINDS(cudaMemcpyFromSymbol(memory, fixed, 8, 0, kind));
  KINDS(cudaMemcpyToArray(array, 0, 0, memory, 8, kind));
  KINDS(cudaMemcpyFromArray(memory, array, 0, 0, 8, kind));
  KINDS(cudaMemcpy2DToArray(array, 0, 0, memory, 16, 8, 2, kind));
  KINDS(cudaMemcpy2DFromArray(memory, 16, array, 0, 0, 8, 2, kind));
  KINDS(cudaMemcpy2DArrayToArray(array, 0, 0, other, 0, 0, 8, 2, kind));
  KINDS(copy3D(withArrays(box(nullptr, memory, {2, 2, 1}, kind), array, nullptr)));
  KINDS(copy3D(withArrays(box(memory, nullptr, {2, 2, 1}, kind), nullptr, array)));
  KINDS(copy3D(withArrays(box(nullptr, nullptr, {2, 2, 1}, kind), array, other)));
  KINDS(cudaMemset(memory, 0, 8));
}

/// A group for each pitch, with a letter for each of the widths 0 and 8 and the heights 0 to 2.
template <class Call>
void everyPitch(const char* name, Call call) {
  Row row("%s", name);
  for (const size_t pitch : {0UL, 4UL, 8UL, 9UL, 10UL, 4096UL, 1UL << 31, 1UL << 32}) {
    for (const size_t width : {0, 8}) {
      for (const size_t height : {0, 1, 2}) row.add(call(pitch, width, height));
    }
    row.gap();
  }
  row.add(cudaDeviceSynchronize());
}
#define PITCHES(...) \
  everyPitch(#__VA_ARGS__, [&](size_t pitch, size_t width, size_t height) { return __VA_ARGS__; })

cudaError_t fillNode(cudaMemsetParams p) {
  return runNode([&](auto... place) { return cudaGraphAddMemsetNode(place..., nullptr, 0, &p); });
}

cudaMemcpy3DParms rows(void* to, size_t pitch, void* from, size_t width, size_t height) {
  cudaMemcpy3DParms p = box(to, from, {width, height, 1});
  p.dstPtr.pitch = pitch;
  return p;
}

void pitches() {
  char *a = zeros<char>(4096), *b = zeros<char>(4096), host[64] = {};
  PITCHES(cudaMemcpy2D(a, pitch, b, 16, width, height, cudaMemcpyDeviceToDevice));
  PITCHES(cudaMemcpy2D(a, 16, b, pitch, width, height, cudaMemcpyDefault));
  PITCHES(cudaMemcpy2DAsync(a, pitch, host, 16, width, height, cudaMemcpyHostToDevice));
  PITCHES(cudaMemset2D(a, pitch, 0, width, height));
  PITCHES(cudaMemset3D({a, pitch, 8, 2}, 0, {width, height, 1}));
  PITCHES(copy3D(rows(a, pitch, b, width, height)));
  PITCHES(copy3DNode(rows(a, pitch, b, width, height)));
  PITCHES(driver2D(rows(a, pitch, b, width, height)));
  PITCHES(driver2DUnaligned(rows(a, pitch, b, width, height)));
  PITCHES(driver3D(rows(a, pitch, b, width, height)));
  PITCHES(cuMemsetD2D8(addressOf(a), pitch, 0, width, height));
  PITCHES(cuMemsetD2D16(addressOf(a), pitch, 0, width / 2, height));
  PITCHES(cuMemsetD2D32(addressOf(a), pitch, 0, width / 4, height));
  PITCHES(fillNode({a, pitch, 0, 1, width, height}));
  PITCHES(fillNode({a, pitch, 0, 4, width / 4, height}));
}

/// With a pitch of 0, NVIDIA's runtime may divide by it.
void pitchesBesideArrays() {
  char* a = zeros<char>(4096);
  const cudaArray_t array = newArray({4, 4});
  PITCHES(cudaMemcpy2DToArray(array, 0, 0, a, pitch + 1, width, height, cudaMemcpyDefault));
  PITCHES(cudaMemcpy2DFromArray(a, pitch + 1, array, 0, 0, width, height, cudaMemcpyDefault));
}

/// Bytes that count from 1, in device memory and in an array of 4 by 4 by 4 words.
struct Sources {
  static constexpr size_t kBytes = 256;

  Sources() {
    unsigned char bytes[kBytes];
    std::iota(bytes, bytes + kBytes, 1);
    MUST(cudaMemcpy(linear, bytes, kBytes, cudaMemcpyDefault));
    MUST(copy3D(withArrays(box(nullptr, bytes, {4, 4, 4}), array, nullptr)));
  }

  char* linear = zeros<char>(kBytes);
  cudaArray_t array = newArray({4, 4, 4});
};

/// Reads a target, and clears it.
std::vector<unsigned char> drain(char* target) {
  std::vector<unsigned char> bytes(Sources::kBytes);
  MUST(cudaMemcpy(bytes.data(), target, bytes.size(), cudaMemcpyDefault));
  MUST(cudaMemset(target, 0, bytes.size()));
  return bytes;
}

/// For each pitch and height of the target, a group for each position, with a letter for each of
/// four extents. A row ends with a checksum of what arrived.
void everyBox(BoxForm form, bool fromArray, size_t unit) {
  static const Sources sources;
  static char* const target = zeros<char>(Sources::kBytes);
  for (const size_t pitch : {0, 4, 8, 16}) {
    for (const size_t ysize : {0, 1, 2, 4}) {
      Row row("%s%s %zu x %zu", form.name, fromArray ? " from an array" : "", pitch, ysize);
      unsigned sum = 0;
      for (const cudaPos at : {cudaPos{}, {4, 0, 0}, {12, 0, 0}, {0, 1, 0}, {0, 3, 0}, {0, 0, 1}}) {
        if (form.call == fill3D && at.x + at.y + at.z != 0) continue;
        for (const cudaExtent size : {cudaExtent{8, 1, 1}, {8, 2, 1}, {8, 1, 2}, {8, 2, 2}}) {
          cudaMemcpy3DParms p = box(target, fromArray ? nullptr : sources.linear, size);
          if (fromArray) p.srcArray = sources.array;
          p.dstPtr = {target, pitch, 8, ysize};
          p.dstPos = {at.x / unit, at.y, at.z};
          p.extent.width /= unit;
          // Rows and slices that overlap are written in no fixed order.
          const bool apart = (size.height == 1 || pitch >= 8) &&
                             (size.depth == 1 || (pitch >= 8 && ysize >= size.height));
          if (!row.add(form.call(p))) continue;
          for (const unsigned char byte : drain(target)) sum = apart ? sum * 31 + byte : sum;
        }
        row.gap();
      }
      std::printf("%08x", sum);
    }
  }
}

void boxes() {
  for (const BoxForm form : {FORM(copy3D), FORM(copy3DNode), FORM(fill3D)})
    everyBox(form, false, 1);
  everyBox(FORM(copy3D), true, 4);
}

void boxesInDriver() {
  for (const BoxForm form : {FORM(driver3D), FORM(driver2D)}) everyBox(form, false, 1);
  everyBox(FORM(driver3D), true, 1);
}

/// Prints each run of bytes that arrived, as its offset, its first byte's, and its length.
void showRuns(const std::vector<unsigned char>& bytes) {
  for (size_t at = 0; at < bytes.size();) {
    size_t end = at + 1;
    if (bytes[at] != 0) {
      while (end < bytes.size() && bytes[end] == bytes[end - 1] + 1) ++end;
      std::printf(" %zu<-%d+%zu", at, bytes[at] - 1, end - at);
    }
    at = end;
  }
}

cudaError_t batch3D(const cudaMemcpy3DParms& p) {
  const auto operand = [&](cudaArray_t array, cudaPos at, cudaPitchedPtr memory) {
    cudaMemcpy3DOperand end{array ? cudaMemcpyOperandTypeArray : cudaMemcpyOperandTypePointer};
    if (array != nullptr) {
      end.op.array = {array, {at.x, at.y, at.z}};
    } else {
      end.op.ptr = {static_cast<char*>(memory.ptr) + 4 * at.x, 4, 4};
    }
    return end;
  };
  cudaMemcpy3DBatchOp copy{operand(p.srcArray, p.srcPos, p.srcPtr),
                           operand(p.dstArray, p.dstPos, p.dstPtr), p.extent,
                           cudaMemcpySrcAccessOrderStream};
  return cudaMemcpy3DBatchAsync(1, &copy, 0, cudaStreamPerThread);
}

void positions() {
  const Sources sources;
  char* target = zeros<char>(Sources::kBytes);
  const cudaArray_t array = newArray({4, 4, 4});
  for (const BoxForm form :
       {FORM(copy3D), FORM(copy3DAsync), FORM(copy3DPeer), FORM(copy3DNode), FORM(batch3D),
        FORM(driver3D), FORM(driver3DPeer), FORM(driver3DNode), FORM(driver2D)}) {
    const bool inBytes = form.name[0] == 'd';
    for (const int ends : {0, 1, 2, 3}) {
      for (const size_t x : {1, 4}) {
        if (x == 4 && !inBytes) continue;
        const bool toArray = ends & 1, fromArray = ends & 2;
        MUST(copy3D(withArrays(box(nullptr, target, {4, 4, 4}), array, nullptr)));
        cudaMemcpy3DParms p = box(toArray ? nullptr : target, fromArray ? nullptr : sources.linear,
                                  {inBytes ? 8U : 2U, 2, 2});
        p = withArrays(p, toArray ? array : nullptr, fromArray ? sources.array : nullptr);
        p.srcPos = {x, 1, 2};
        p.dstPos = {2 * x, 2, 1};
        Row row("%s to %s from %s at %zu", form.name, toArray ? "array" : "linear",
                fromArray ? "array" : "linear", x);
        row.add(form.call(p));
        if (toArray) MUST(copy3D(withArrays(box(target, nullptr, {4, 4, 4}), nullptr, array)));
        showRuns(drain(target));
      }
    }
  }
}

void positionsOfNodes() {
  const Sources sources;
  cudaMemcpy3DParms p = withArrays(box(sources.linear, nullptr, {2, 2, 2}), nullptr, sources.array);
  p.srcPos = {1, 1, 2};
  p.dstPos = {2, 2, 1};
  cudaGraphNode_t node;
  MUST(cudaGraphAddMemcpyNode(&node, newGraph(), nullptr, 0, &p));
  const auto show = [&] {
    CUDA_MEMCPY3D c{};
    CODE(cudaGraphMemcpyNodeGetParams(node, &p));
    std::printf("%zu %zu %zu kind %d\n", p.srcPos.x, p.dstPos.x, p.extent.width, p.kind);
    CODE(cuGraphMemcpyNodeGetParams(node, &c));
    std::printf("%zu %zu %zu types %d %d\n", c.srcXInBytes, c.dstXInBytes, c.WidthInBytes,
                c.srcMemoryType, c.dstMemoryType);
    return c;
  };
  CUDA_MEMCPY3D copy = show();
  copy.dstXInBytes = 6;
  CODE(cuGraphMemcpyNodeSetParams(node, &copy));
  show();
}

/// Bytes that are not whole texels, and arrays whose texels differ.
void texels() {
  const cudaArray_t words = newArray({4, 4}), other = newArray({4, 4}),
                    bytes = newArray({16, 4}, 8), line = newArray({16});
  char* memory = zeros<char>(256);
  const auto sweep = [](const char* name, auto call) {
    Row row("%s", name);
    for (const size_t x : {0, 1, 4, 12, 16, 20}) {
      for (const size_t width : {0, 1, 4, 8, 64, 68}) row.add(call(x, width));
      row.gap();
    }
  };
#define TEXELS(...) sweep(#__VA_ARGS__, [&](size_t x, size_t width) { return __VA_ARGS__; })
  const auto at = [](cudaMemcpy3DParms p, size_t x) { return p.dstPos.x = x, p; };
  TEXELS(cudaMemcpyToArray(words, x, 0, memory, width, cudaMemcpyDefault));
  TEXELS(cudaMemcpyFromArray(memory, words, x, 3, width, cudaMemcpyDefault));
  TEXELS(cudaMemcpyArrayToArray(words, x, 0, bytes, 0, 0, width));
  TEXELS(cudaMemcpy2DToArray(words, x, 0, memory, 128, width, 2, cudaMemcpyDefault));
  TEXELS(cudaMemcpy2DArrayToArray(words, x, 0, bytes, 0, 0, width, 2));
  TEXELS(copy3D(at(withArrays(box(nullptr, nullptr, {width, 2, 1}), words, bytes), x)));
  TEXELS(driver2D(at(withArrays(box(nullptr, memory, {width, 2, 1}), words, nullptr), x)));
  TEXELS(driver3D(at(withArrays(box(nullptr, memory, {width, 2, 1}), words, nullptr), x)));
  TEXELS(driver3D(at(withArrays(box(nullptr, nullptr, {width, 2, 1}), words, other), x)));
  TEXELS(driver3D(at(withArrays(box(nullptr, nullptr, {width, 2, 1}), words, bytes), x)));
  TEXELS(cuMemcpyDtoA(CUarray(line), x, addressOf(memory), width));
  TEXELS(cuMemcpyAtoD(addressOf(memory), CUarray(words), x, width));
  TEXELS(cuMemcpyAtoA(CUarray(line), x, CUarray(bytes), 0, width));
  TEXELS(cuMemsetD16(addressOf(memory + x), 0, width));
  TEXELS(cuMemsetD32(addressOf(memory + x), 0, width));
  TEXELS(fillNode({memory + x, 0, 0, unsigned(width), 1, 1}));
}

/// For a size of 0 and then of 8, a letter for good arguments, a null target, a null source, a
/// target that ends too soon, such a source, and a bad direction.
template <class Call>
void everyMistake(const char* name, Call call) {
  static char *const a = zeros<char>(1024), *const b = zeros<char>(1024);
  Row row("%s", name);
  for (const size_t size : {0, 8}) {
    row.add(call(a, b, size, cudaMemcpyDefault));
    row.add(call(nullptr, b, size, cudaMemcpyDefault));
    row.add(call(a, nullptr, size, cudaMemcpyDefault));
    row.add(call(a + 1020, b, size, cudaMemcpyDefault));
    row.add(call(a, b + 1020, size, cudaMemcpyDefault));
    row.add(call(a, b, size, Kind(9)));
    row.gap();
  }
  row.add(cudaDeviceSynchronize());
}
#define MISTAKES(...)        \
  everyMistake(#__VA_ARGS__, \
               [&](char* to, char* from, size_t size, Kind kind) { return __VA_ARGS__; })

cudaError_t symbolNode(const void* symbol, void* from, size_t size, size_t offset, Kind kind) {
  return runNode([&](auto... place) {
    return cudaGraphAddMemcpyNodeToSymbol(place..., nullptr, 0, symbol, from, size, offset, kind);
  });
}

void mistakes() {
  const cudaStream_t stream = newStream();
  const cudaArray_t array = newArray({16, 4});
  MISTAKES(cudaMemcpy(to, from, size, kind));
  MISTAKES(cudaMemcpyAsync(to, from, size, kind, stream));
  MISTAKES(cudaMemcpy2D(to, 16, from, 16, size, 2, kind));
  MISTAKES(copy3D(box(to, from, {size, 2, 2}, kind)));
  MISTAKES(copy3D(box(to, from, {8, 2, size / 4}, kind)));
  MISTAKES(copy3DPeer(box(to, from, {size, 2, 2})));
  MISTAKES(copy3DNode(box(to, from, {size, 2, 2}, kind)));
  MISTAKES(copy3D(withArrays(box(to, from, {size / 2, 1, 1}, kind), array, nullptr)));
  MISTAKES(cudaMemcpyPeer(to, 0, from, 0, size));
  MISTAKES(cudaMemcpyPeer(to, 99, from, 0, size));
  MISTAKES(batch(to, from, size, stream));
  MISTAKES(batch(to, from, size, nullptr));
  MISTAKES(batch3D(box(to, from, {size / 2, 2, 1})));
  MISTAKES(cudaMemcpyToSymbol(table, from, size, 0, kind));
  MISTAKES(cudaMemcpyToSymbol(table, from, size, 99, kind));
  MISTAKES(cudaMemcpyToSymbolAsync(hostOnly, from, size, 0, kind, stream));
  MISTAKES(cudaMemcpyFromSymbol(to, fixed, size, -4, kind));
  MISTAKES(cudaMemcpyFromSymbolAsync(to, hostOnly, size, 0, kind, stream));
  MISTAKES(symbolNode(table, from, size, 0, kind));
  MISTAKES(symbolNode(hostOnly, from, size, 0, kind));
  MISTAKES(cudaMemcpyToArray(array, 0, 0, from, size, kind));
  MISTAKES(cudaMemcpyToArray(nullptr, 0, 0, from, size, kind));
  MISTAKES(cudaMemcpy2DFromArray(to, 16, array, 0, 0, size, 2, kind));
  MISTAKES(cudaMemcpy2DFromArray(to, 16, nullptr, 0, 0, size, 2, kind));
  MISTAKES(cudaMemset(to, 0, size));
  MISTAKES(cudaMemset2D(to, 16, 0, size, 2));
  MISTAKES(fill3D(box(to, from, {size, 2, 2})));
  MISTAKES(fillNode({to, 16, 0, 1, size, 2}));
  MISTAKES(cuMemcpy(addressOf(to), addressOf(from), size));
  MISTAKES(cuMemcpyDtoD(addressOf(to), addressOf(from), size));
  MISTAKES(driver2D(box(to, from, {size, 2, 1})));
  MISTAKES(driver3D(box(to, from, {size, 2, 2})));
  MISTAKES(driver3DNode(box(to, from, {size, 2, 2})));
  MISTAKES(cuMemsetD8(addressOf(to), 0, size));
  CODE(cudaMemcpyToSymbol(table, hostOnly, 65));
  CODE(cudaMemcpyToSymbol(static_cast<const void*>(table + 1), hostOnly, 4));
  CODE(cudaMemset(table, 0, 4));
  CODE(cudaMemcpy3D(nullptr));
  CODE(driver3D(box(nullptr, nullptr, {8, 0, 0})));
  CODE(driver3D(box(zeros(64), zeros(64), {8, 1, 0})));
  CODE(cudaMemcpy3DPeer(nullptr));
  CODE(cuMemcpy2D(nullptr));
}

void batches() {
  const cudaStream_t stream = newStream();
  char *a = zeros<char>(256), *b = zeros<char>(256);
  void* to[] = {a, a + 8, a + 16};
  const void* from[] = {b, b + 8, b + 16};
  const size_t sizes[] = {8, 8, 8};
  cudaMemcpyAttributes how[] = {{cudaMemcpySrcAccessOrderStream}, {cudaMemcpySrcAccessOrderAny}};
  const auto call = [&](size_t count, size_t first, size_t second, size_t attributes) {
    size_t uses[] = {first, second};
    return cudaMemcpyBatchAsync(to, from, sizes, count, how, uses, attributes, stream);
  };
  CODE(call(3, 0, 2, 2));
  CODE(call(3, 0, 0, 2));
  CODE(call(3, 0, 3, 2));
  CODE(call(3, 1, 2, 2));
  CODE(call(3, 0, 2, 0));
  CODE(call(0, 0, 2, 1));
  CODE(call(0, 0, 2, 0));
  how[0].flags = 2;
  CODE(call(3, 0, 2, 2));
  CODE(batch(a, b, 8, stream, cudaMemcpySrcAccessOrderInvalid));

  const auto call3D = [&](size_t row, size_t layer, cudaExtent extent, int flags = 0,
                          int order = 1) {
    cudaMemcpy3DBatchOp copy{{cudaMemcpyOperandTypePointer},
                             {cudaMemcpyOperandTypePointer},
                             extent,
                             cudaMemcpySrcAccessOrder(order)};
    copy.src.op.ptr = {b, row, layer};
    copy.dst.op.ptr = {a};
    return cudaMemcpy3DBatchAsync(1, &copy, flags, stream);
  };
  CODE(call3D(0, 0, {8, 2, 2}));
  CODE(call3D(4, 0, {8, 1, 1}));
  CODE(call3D(8, 1, {8, 2, 1}));
  CODE(call3D(8, 64, {8, 2, 2}));
  CODE(call3D(0, 0, {8, 2, 0}));
  CODE(call3D(0, 0, {8, 2, 2}, 1));
  CODE(call3D(0, 0, {8, 2, 2}, 0, 0));
  CODE(cudaMemcpy3DBatchAsync(0, nullptr, 0, stream));
}

/// W if the call waits for a kernel that is ahead of it in the stream, and else a dash.
template <class Call>
char waits(cudaStream_t stream, Call call) {
  static volatile int* const flags = [] {
    int* memory = nullptr;
    MUST(cudaMallocHost(&memory, 2 * sizeof(int)));
    return memory;
  }();
  // A host that is held up looks like one that waits, but not three times running.
  for (int attempt = 0; attempt < 3; ++attempt) {
    flags[0] = flags[1] = 0;
    hold<<<1, 1, 0, stream>>>(flags);
    const int code = codeOf(call());
    const bool ended = flags[1] != 0;
    flags[0] = 1;
    MUST(cudaDeviceSynchronize());
    if (code != 0) return 'E';
    if (!ended) return '-';
  }
  return 'W';
}

template <class Call>
void everyWait(const char* name, cudaStream_t stream, const Buffers& targets, Call call) {
  static const Buffers sources;
  Row row("%s", name);
  for (char* to : targets) {
    for (char* from : sources) row.put(waits(stream, [&] { return call(to, from); }));
    row.gap();
  }
}
#define WAITS(stream, ...) \
  everyWait(#__VA_ARGS__, stream, targets, [&](char* to, char* from) { return __VA_ARGS__; })

void waiting() {
  const Buffers targets;
  const cudaStream_t stream = newStream();
  WAITS(nullptr, cudaMemcpy(to, from, 8, cudaMemcpyDefault));
  WAITS(stream, cudaMemcpyAsync(to, from, 8, cudaMemcpyDefault, stream));
  WAITS(stream, cudaMemcpy2DAsync(to, 16, from, 16, 8, 2, cudaMemcpyDefault, stream));
  WAITS(nullptr, cudaMemset(to, 0, 8));
  WAITS(stream, batch(to, from, 8, stream));
  WAITS(stream, batch(to, from, 8, stream, cudaMemcpySrcAccessOrderDuringApiCall));
  WAITS(stream, batch(to, from, 8, stream, cudaMemcpySrcAccessOrderAny));
}

void synchronousMemory() {
  char *plain = zeros<char>(64), *marked = zeros<char>(64), *pinned = nullptr, host[8] = {};
  MUST(cudaMallocHost(&pinned, 64));
  const unsigned on = 1;
  CODE(cuPointerSetAttribute(&on, CU_POINTER_ATTRIBUTE_SYNC_MEMOPS, addressOf(marked)));
#define WAIT(...) std::printf("%c %s\n", waits(nullptr, [&] { return __VA_ARGS__; }), #__VA_ARGS__)
  WAIT(cudaMemcpy(marked, plain, 8, cudaMemcpyDefault));
  WAIT(cudaMemcpy(plain, marked, 8, cudaMemcpyDefault));
  WAIT(cudaMemcpy(marked, host, 8, cudaMemcpyDefault));
  WAIT(cudaMemcpy2D(marked, 16, plain, 16, 8, 2, cudaMemcpyDefault));
  WAIT(cudaMemcpyPeer(marked, 0, plain, 0, 8));
  WAIT(cudaMemcpyPeer(plain, 0, plain + 8, 0, 8));
  WAIT(cudaMemcpyAsync(marked, plain, 8, cudaMemcpyDefault));
  WAIT(cudaMemset(marked, 0, 8));
  WAIT(cudaMemsetAsync(marked, 0, 8));
  WAIT(cuMemsetD32(addressOf(marked), 0, 2));
  CODE(cuCtxSetFlags(CU_CTX_SYNC_MEMOPS));
  WAIT(cudaMemcpy(plain, plain + 8, 8, cudaMemcpyDefault));
  WAIT(cudaMemset(plain, 0, 8));
  WAIT(cudaMemsetAsync(plain, 0, 8));
  unsigned value = 9;
  CODE(cuPointerGetAttribute(&value, CU_POINTER_ATTRIBUTE_SYNC_MEMOPS, addressOf(plain)));
  VALUE(value);
}

}  // namespace

int main(int, char** arguments) {
  return runSection(
      arguments,
      {SECTION(directions), SECTION(directionsOfBoxes), SECTION(directionsOfNodes),
       SECTION(directionsInDriver), SECTION(directionsOfArraysAndSymbols), SECTION(pitches),
       SECTION(pitchesBesideArrays), SECTION(boxes), SECTION(boxesInDriver), SECTION(positions),
       SECTION(positionsOfNodes), SECTION(texels), SECTION(mistakes), SECTION(batches),
       SECTION(waiting), SECTION(synchronousMemory)});
}
