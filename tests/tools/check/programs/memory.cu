// Faults for memcheck and initcheck.
#include "planted.h"

// ---- Bounds ----

KERNEL scale(float* data, int n) {
  const int i = globalId();
  if (kBug || i < n) data[i] = 2.0f * i;  // fault: past_the_end out-of-bounds
}
CASE(past_the_end) { scale<kBug><<<2, 128>>>(Buffer<float>(200), 200); }

KERNEL difference(const int* in, int* out) {
  const int i = threadIdx.x;
  if (kBug || i > 0) out[i] = in[i] - in[i - 1];  // fault: before_the_start out-of-bounds
}
CASE(before_the_start) {
  Buffer<> out(64), in(64);
  difference<kBug><<<1, 64>>>(in, out);
}

__global__ void poke(int* data, int index) {
  data[index] = 1;  // fault: into_a_neighbour out-of-bounds
}
CASE(into_a_neighbour) {
  Buffer<> first(256), second(256);
  poke<<<1, 1>>>(first, kBug ? 300 : 200);
}

__global__ void sumFours(const float4* in, float* out) {
  const float4 four = in[threadIdx.x];  // fault: vector_over_the_end out-of-bounds
  out[threadIdx.x] = four.x + four.y + four.z + four.w;
}
CASE(vector_over_the_end) {
  Buffer<float> in(kBug ? 30 : 32), out(8);
  sumFours<<<1, 8>>>(reinterpret_cast<float4*>(in.data), out);
}

__global__ void count(int* bins, int bin) {
  atomicAdd(&bins[bin], 1);  // fault: managed_atomic out-of-bounds
}
CASE(managed_atomic) {
  int* bins;
  cudaMallocManaged(&bins, 10 * sizeof(int));
  for (int i = 0; i < 10; ++i) bins[i] = 0;
  count<<<1, 32>>>(bins, kBug ? 10 : 9);
  cudaFree(bins);
}

__device__ int table[16], tableAfter[16];
__global__ void fillTables(int n) {
  tableAfter[threadIdx.x % 16] = 1;
  if (threadIdx.x < n) table[threadIdx.x] = 2;  // fault: device_variable out-of-bounds
}
CASE(device_variable) { fillTables<<<1, 32>>>(kBug ? 17 : 16); }

__global__ void stage(int* out, int n) {
  __shared__ int tile[28];
  if (threadIdx.x < n) tile[threadIdx.x] = n;  // fault: shared_end out-of-bounds
  __syncthreads();
  out[threadIdx.x] = tile[threadIdx.x % 28];
}
CASE(shared_end) { stage<<<1, 32>>>(Buffer<>(32), kBug ? 29 : 28); }

__global__ void stageTwo(int* out, int shift) {
  __shared__ int left[32], right[32];
  left[threadIdx.x] = right[threadIdx.x] = threadIdx.x;
  __syncthreads();
  const int next = left[threadIdx.x + shift];  // fault: shared_neighbour out-of-bounds ptx
  out[threadIdx.x] = next + right[31 - threadIdx.x];
}
CASE(shared_neighbour) { stageTwo<<<1, 32>>>(Buffer<>(32), kBug ? 1 : 0); }

__global__ void stageDynamic(int* out) {
  extern __shared__ int room[];
  room[threadIdx.x] = 1;  // fault: dynamic_shared out-of-bounds
  __syncthreads();
  out[threadIdx.x] = room[threadIdx.x % 8];
}
CASE(dynamic_shared) { stageDynamic<<<1, 32, kBug ? 32 : 32 * sizeof(int)>>>(Buffer<>(32)); }

__global__ void lookUp(int* data, int index) {
  int own[64];
  for (int i = 0; i < 64; ++i) own[i] = data[i % 8];
  data[8] = own[index];  // fault: local_end out-of-bounds
}
CASE(local_end) { lookUp<<<1, 1>>>(Buffer<>(9), kBug ? 64 : 63); }

__global__ void lookUpTwo(int* data, int index, int other) {
  int first[8], second[8];
  for (int i = 0; i < 8; ++i) first[i] = data[i], second[i] = data[i] + 1;
  first[index] = 5;  // fault: local_neighbour out-of-bounds ptx
  data[8] = first[other] + second[other];
}
CASE(local_neighbour) { lookUpTwo<<<1, 1>>>(Buffer<>(9), kBug ? 9 : 7, 1); }

__constant__ int weights[8], offsets[8];
__global__ void weigh(int* out, int index) {
  out[0] = weights[index];  // fault: constant_neighbour out-of-bounds ptx
}
CASE(constant_neighbour) { weigh<<<1, 1>>>(Buffer<>(1), kBug ? 8 : 7); }

__global__ void shiftBy(int* out, int index) {
  out[0] = offsets[index];  // fault: constant_end out-of-bounds
}
CASE(constant_end) { shiftBy<<<1, 1>>>(Buffer<>(1), kBug ? 20 : 7); }

__global__ void useHeap(int* out, int index) {
  auto* block = static_cast<volatile int*>(malloc(5 * sizeof(int)));
  block[index] = 1;  // fault: heap_end out-of-bounds
  out[threadIdx.x] = index;
  free(const_cast<int*>(block));
}
CASE(heap_end) { useHeap<<<1, 4>>>(Buffer<>(4), kBug ? 5 : 4); }

__global__ void fetchAsync(const int* in, int* out) {
  __shared__ int tile[32];
  const auto to = static_cast<unsigned>(__cvta_generic_to_shared(tile + threadIdx.x));
  const int* from = in + threadIdx.x;
  asm volatile("cp.async.ca.shared.global [%0], [%1], 4;" ::"r"(to),
               "l"(from));  // fault: async_copy_source out-of-bounds
  asm volatile("cp.async.wait_all;" ::: "memory");
  out[threadIdx.x] = tile[threadIdx.x];
}
CASE(async_copy_source) { fetchAsync<<<1, 32>>>(Buffer<>(kBug ? 31 : 32), Buffer<>(32)); }

CASE(copy_too_long) {
  Buffer<> data(10);
  int host[11] = {};
  const size_t bytes = (kBug ? 11 : 10) * sizeof(int);
  cudaMemcpy(data, host, bytes, cudaMemcpyHostToDevice);  // fault: copy_too_long out-of-bounds
}

__global__ void readWord(const char* bytes, int* out) {
  *out = *reinterpret_cast<const int*>(bytes);  // fault: misaligned_word misaligned
}
CASE(misaligned_word) { readWord<<<1, 1>>>(Buffer<char>(16) + (kBug ? 2 : 4), Buffer<>(1)); }

__global__ void store(int* to) {
  *to = 1;  // fault: null_pointer invalid-address
}
CASE(null_pointer) {
  Buffer<> data(1);
  store<<<1, 1>>>(kBug ? nullptr : data.data);
}

// ---- Frees ----

__global__ void clear(int* data) {
  data[threadIdx.x] = 0;  // fault: freed_and_reused use-after-free
}
CASE(freed_and_reused) {
  Buffer<> keepsTheChunk(32);
  int* old;
  cudaMalloc(&old, 32 * sizeof(int));
  cudaFree(old);
  Buffer<> fresh(32);
  clear<<<1, 32>>>(kBug ? old : fresh.data);
}

__global__ void clearPooled(int* data) {
  data[threadIdx.x] = 0;  // fault: freed_in_stream use-after-free
}
CASE(freed_in_stream) {
  Stream stream;
  int *old, *fresh;
  cudaMallocAsync(&old, 32 * sizeof(int), stream);
  clearPooled<<<1, 32, 0, stream>>>(old);
  cudaFreeAsync(old, stream);
  cudaMallocAsync(&fresh, 32 * sizeof(int), stream);
  clearPooled<<<1, 32, 0, stream>>>(kBug ? old : fresh);
  cudaFreeAsync(fresh, stream);
}

KERNEL keepBlock(int* out) {
  auto* block = static_cast<volatile int*>(malloc(sizeof(int)));
  *block = 3;
  if (kBug) free(const_cast<int*>(block));
  *out = *block;  // fault: heap_freed use-after-free
  if (!kBug) free(const_cast<int*>(block));
}
CASE(heap_freed) { keepBlock<kBug><<<1, 1>>>(Buffer<>(1)); }

CASE(freed_twice) {
  int* data;
  cudaMalloc(&data, 64);
  if (kBug) cudaFree(data);
  cudaFree(data);  // fault: freed_twice bad-free
}

CASE(freed_inside) {
  int* data;
  cudaMalloc(&data, 64);
  cudaFree(kBug ? data + 4 : data);  // fault: freed_inside bad-free
}

__global__ void freeBlock(void** slot, int times) {
  *slot = malloc(16);
#pragma unroll 1
  for (int i = 0; i < times; ++i) free(*slot);  // fault: heap_freed_twice bad-free
}
CASE(heap_freed_twice) { freeBlock<<<1, 1>>>(Buffer<void*>(1), kBug ? 2 : 1); }

CASE(leaked) {
  int* data;
  cudaMalloc(&data, 100);  // fault: leaked leak
  if (!kBug) cudaFree(data);
}

// ---- Memory that nothing wrote ----

__global__ void copyInts(const int* in, int* out) {
  out[threadIdx.x] = in[threadIdx.x];  // fault: never_written uninitialised-read
}
CASE(never_written) { copyInts<<<1, 32>>>(Buffer<>(32, kBug), Buffer<>(32)); }

__global__ void twice(int* data) {
  data[threadIdx.x] *= 2;  // fault: short_memset uninitialised-read
}
CASE(short_memset) {
  Buffer<> data(64, true);
  cudaMemset(data, 0, kBug ? 64 : 64 * sizeof(int));
  twice<<<1, 64>>>(data);
}

__global__ void increment(int* data) {
  ++data[threadIdx.x];  // fault: copied_blank uninitialised-read
}
CASE(copied_blank) {
  Buffer<> from(64, true), to(64);
  cudaMemset(from, 0, (kBug ? 61 : 64) * sizeof(int));
  cudaMemcpy(to, from, 64 * sizeof(int), cudaMemcpyDeviceToDevice);
  increment<<<1, 64>>>(to);
}

__global__ void total(int* sum) {
  atomicAdd(sum, threadIdx.x);  // fault: blank_sum uninitialised-read
}
CASE(blank_sum) { total<<<2, 64>>>(Buffer<>(1, kBug)); }

__global__ void lengths(const float4* in, float* out) {
  const float4 v = in[0];  // fault: blank_element uninitialised-read
  *out = v.x * v.x + v.y * v.y + v.z * v.z + v.w * v.w;
}
CASE(blank_element) {
  Buffer<float4> in(1, true);
  cudaMemset(in, 0, kBug ? 12 : 16);
  lengths<<<1, 1>>>(in, Buffer<float>(1));
}

KERNEL reverse(int* out, int n) {
  __shared__ int tile[64];
  if (!kBug || threadIdx.x < n) tile[threadIdx.x] = threadIdx.x;
  __syncthreads();
  out[threadIdx.x] = tile[63 - threadIdx.x];  // fault: blank_shared uninitialised-read
}
CASE(blank_shared) { reverse<kBug><<<1, 64>>>(Buffer<>(64), 50); }

KERNEL readHeap(int* out, int index) {
  auto* block = static_cast<int*>(malloc(4 * sizeof(int)));
  for (int i = 0; i < (kBug ? 3 : 4); ++i) block[i] = i;
  *out = block[index];  // fault: blank_heap uninitialised-read
  free(block);
}
CASE(blank_heap) { readHeap<kBug><<<1, 1>>>(Buffer<>(1), 3); }

// ---- Correct code that looks like those ----

struct alignas(16) Padded {
  char tag;
  double value;
};
__global__ void makePadded(Padded* all) {
  all[threadIdx.x].tag = 1;
  all[threadIdx.x].value = threadIdx.x;
}
__global__ void copyPadded(const Padded* in, Padded* out, double* sums) {
  const Padded one = out[threadIdx.x] = in[threadIdx.x];
  sums[threadIdx.x] = one.value + one.tag;
}
CORRECT(padding) {
  Buffer<Padded> in(32, true), out(32, true);
  makePadded<<<1, 32>>>(in);
  copyPadded<<<1, 32>>>(in, out, Buffer<double>(32));
}

CORRECT(written_by_the_host) {
  int *managed, *pinned;
  static int registered[32];
  cudaMallocManaged(&managed, sizeof registered);
  cudaMallocHost(&pinned, sizeof registered);
  cudaHostRegister(registered, sizeof registered, cudaHostRegisterMapped);
  for (int i = 0; i < 32; ++i) managed[i] = pinned[i] = registered[i] = i;
  for (int* data : {managed, pinned, &registered[0]}) twice<<<1, 32>>>(data);
  cudaFree(managed);
  cudaFreeHost(pinned);
  cudaHostUnregister(registered);
}

__global__ void sumRows(const char* rows, size_t pitch, int* out) {
  out[threadIdx.x] = rows[threadIdx.x * pitch] + rows[threadIdx.x * pitch + 9];
}
CORRECT(pitched_rows) {
  char *rows, host[8][10] = {};
  size_t pitch;
  cudaMallocPitch(&rows, &pitch, 10, 8);
  cudaMemcpy2D(rows, pitch, host, 10, 10, 8, cudaMemcpyHostToDevice);
  sumRows<<<1, 8>>>(rows, pitch, Buffer<>(8));
  cudaFree(rows);
}

/// Each takes over the last one's room while its free is still queued.
CORRECT(pool_reuses_room) {
  Stream stream;
  for (int round = 0; round < 6; ++round) {
    int* data;
    cudaMallocAsync(&data, 20 << 20, stream);
    clearPooled<<<1, 32, 0, stream>>>(data);
    twice<<<1, 32, 0, stream>>>(data);
    cudaFreeAsync(data, stream);
  }
}

// ---- For the tests of the command ----

CORRECT(killed_after_a_fault) {
  past_the_end<true>();
  std::abort();
}

CORRECT(large) {
  constexpr int kCount = 1 << 20;
  scale<false><<<kCount / 256, 256>>>(Buffer<float>(kCount), kCount);
}
