// Pools, advice, stream attributes and sharing between processes.
#include <sys/wait.h>
#include <unistd.h>

#include "tests/support/cuda/show.h"

__global__ void add(int* to, int amount) { *to += amount; }
__global__ void gate(volatile int* open) {
  while (*open == 0) __nanosleep(1000);
}

namespace {

constexpr size_t kMib = 1 << 20;
constexpr cudaMemLocation kDevice{cudaMemLocationTypeDevice, 0}, kHost{cudaMemLocationTypeHost, 0};

cudaMemPool_t newPool(cudaMemLocation location, size_t limit = 0,
                      cudaMemAllocationHandleType sharing = cudaMemHandleTypeNone) {
  const cudaMemPoolProps properties{cudaMemAllocationTypePinned, sharing, location, nullptr, limit};
  cudaMemPool_t pool = nullptr;
  MUST(cudaMemPoolCreate(&pool, &properties));
  return pool;
}

void pools() {
  const cudaMemPool_t pool = newPool(kDevice);
  const auto get = [&](cudaMemPoolAttr attribute) {
    size_t value = 0;
    MUST(cudaMemPoolGetAttribute(pool, attribute, &value));
    return value;
  };
  const cudaStream_t stream = newStream(cudaStreamNonBlocking), other = newStream(1);
  int *open, *first, *second, *third;
  MUST(cudaMallocHost(&open, 4));
  *open = 0;
  MUST(cudaMallocFromPoolAsync(&first, 1000, pool, stream));
  VALUE(get(cudaMemPoolAttrUsedMemCurrent));
  VALUE(get(cudaMemPoolAttrReservedMemCurrent));
  gate<<<1, 1, 0, stream>>>(open);
  MUST(cudaFreeAsync(first, stream));
  VALUE(get(cudaMemPoolAttrUsedMemCurrent));
  MUST(cudaMallocFromPoolAsync(&third, 1000, pool, other));
  MUST(cudaMallocFromPoolAsync(&second, 1000, pool, stream));
  VALUE(second == first);
  VALUE(third == first);
  *open = 1;
  SHOW(cudaFreeAsync(second + 1, stream));
  SHOW(cudaFreeAsync(open, stream));
  MUST(cudaFreeAsync(third, other));
  MUST(cudaFreeAsync(second, stream));
  SHOW(cudaFreeAsync(second, stream));
  MUST(cudaDeviceSynchronize());
  VALUE(get(cudaMemPoolAttrReservedMemCurrent));
  VALUE(get(cudaMemPoolAttrUsedMemHigh));

  size_t value = 1;
  SHOW(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrUsedMemHigh, &value));
  SHOW(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrUsedMemCurrent, &value));
  value = 0;
  SHOW(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrUsedMemHigh, &value));
  VALUE(get(cudaMemPoolAttrUsedMemHigh));
  VALUE(get(cudaMemPoolReuseAllowOpportunistic));
  value = ~size_t{0};
  MUST(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &value));
  MUST(cudaMallocFromPoolAsync(&first, 40 * kMib, pool, stream));
  MUST(cudaFreeAsync(first, stream));
  MUST(cudaDeviceSynchronize());
  VALUE(get(cudaMemPoolAttrReservedMemCurrent) / kMib);
  MUST(cudaMemPoolTrimTo(pool, 0));
  VALUE(get(cudaMemPoolAttrReservedMemCurrent));
  SHOW(cudaMallocFromPoolAsync(&first, ~size_t{0}, pool, stream));
  SHOW(cudaMallocFromPoolAsync(&first, size_t{1} << 46, pool, stream));
  SHOW(cudaMallocFromPoolAsync(&first, 0, pool, stream));
  SHOW(cudaMallocFromPoolAsync(&first, 40 * kMib, newPool(kDevice, 32 * kMib), stream));

  cudaMemAccessDesc access{kDevice, cudaMemAccessFlagsProtNone};
  SHOW(cudaMemPoolSetAccess(pool, &access, 1));
  MUST(cudaMemPoolGetAccess(&access.flags, pool, &access.location));
  VALUE(access.flags);
  cudaMemPool_t current, standard;
  MUST(cudaDeviceGetDefaultMemPool(&standard, 0));
  SHOW(cudaDeviceGetDefaultMemPool(&current, 99));
  SHOW(cudaMemPoolDestroy(standard));
  SHOW(cudaMemPoolDestroy(nullptr));
  MUST(cudaDeviceSetMemPool(0, pool));
  MUST(cudaMallocAsync(&first, 4, stream));
  VALUE(get(cudaMemPoolAttrUsedMemCurrent));
  MUST(cudaMemPoolDestroy(pool));
  MUST(cudaDeviceGetMemPool(&current, 0));
  VALUE(current == standard);
  MUST(cudaMemsetAsync(first, 0, 4, stream));
  add<<<1, 1, 0, stream>>>(first, 3);
  VALUE(fetch(first));
  SHOW(cudaFree(first));

  const cudaMemPool_t onHost = newPool(kHost);
  access.flags = cudaMemAccessFlagsProtReadWrite;
  MUST(cudaMemPoolSetAccess(onHost, &access, 1));
  MUST(cudaMallocFromPoolAsync(&first, 4, onHost, stream));
  MUST(cudaStreamSynchronize(stream));
  *first = 5;
  add<<<1, 1, 0, stream>>>(first, 3);
  MUST(cudaStreamSynchronize(stream));
  VALUE(*first);
  SHOW(cudaFreeAsync(first, stream));
}

void advice() {
  char* managed;
  MUST(cudaMallocManaged(&managed, 8 * kMib));
  const auto get = [&](cudaMemRangeAttribute attribute, size_t offset, size_t size) {
    int value = 99;
    MUST(cudaMemRangeGetAttribute(&value, 4, attribute, managed + offset, size));
    return value;
  };
  MUST(cudaMemAdvise(managed, 2 * kMib, cudaMemAdviseSetReadMostly, kDevice));
  MUST(cudaMemAdvise(managed + 2 * kMib, 2 * kMib, cudaMemAdviseSetPreferredLocation, kHost));
  MUST(cudaMemAdvise(managed, 8 * kMib, cudaMemAdviseSetAccessedBy, kDevice));
  MUST(cudaMemPrefetchAsync(managed + 4 * kMib, 4 * kMib, kDevice, 0));
  VALUE(get(cudaMemRangeAttributeReadMostly, 0, 2 * kMib));
  VALUE(get(cudaMemRangeAttributeReadMostly, 0, 3 * kMib));
  VALUE(get(cudaMemRangeAttributePreferredLocation, 2 * kMib, kMib));
  VALUE(get(cudaMemRangeAttributePreferredLocationType, 2 * kMib, kMib));
  VALUE(get(cudaMemRangeAttributePreferredLocation, kMib, 2 * kMib));
  VALUE(get(cudaMemRangeAttributeLastPrefetchLocation, 5 * kMib, kMib));
  VALUE(get(cudaMemRangeAttributeLastPrefetchLocation, 0, kMib));
  int list[2];
  MUST(cudaMemRangeGetAttribute(list, 8, cudaMemRangeAttributeAccessedBy, managed, kMib));
  VALUE(list[0] * 10 + list[1]);
  SHOW(cudaMemRangeGetAttribute(list, 8, cudaMemRangeAttributeReadMostly, managed, kMib));
  SHOW(cudaMemRangeGetAttribute(list, 4, cudaMemRangeAttributeReadMostly, zeros(), 4));
}

void streams() {
  const cudaStream_t stream = newStream(), other = newStream();
  int* words = zeros(4);
  cudaStreamAttrValue value{};
  MUST(cudaStreamGetAttribute(stream, cudaStreamAttributeSynchronizationPolicy, &value));
  VALUE(value.syncPolicy);
  SHOW(cudaStreamGetAttribute(stream, cudaLaunchAttributeCooperative, &value));
  value.accessPolicyWindow = {words, 16, 2, cudaAccessPropertyPersisting, cudaAccessPropertyNormal};
  SHOW(cudaStreamSetAttribute(stream, cudaStreamAttributeAccessPolicyWindow, &value));
  value.accessPolicyWindow.hitRatio = 0.5;
  SHOW(cudaStreamSetAttribute(stream, cudaStreamAttributeAccessPolicyWindow, &value));
  value.priority = -2;
  SHOW(cudaStreamSetAttribute(stream, cudaStreamAttributePriority, &value));
  MUST(cudaStreamCopyAttributes(other, stream));
  MUST(cudaStreamGetAttribute(other, cudaStreamAttributeAccessPolicyWindow, &value));
  VALUE(value.accessPolicyWindow.num_bytes);
  int priority;
  MUST(cudaStreamGetPriority(other, &priority));
  VALUE(priority);

  const int values[] = {3, 4};
  void* to[] = {words + 2, words};
  const void* from[] = {values, values + 1};
  size_t sizes[] = {4, 4}, first = 0;
  cudaMemcpyAttributes how{cudaMemcpySrcAccessOrderDuringApiCall};
  SHOW(cudaMemcpyBatchAsync(to, from, sizes, 2, &how, &first, 1, cudaStream_t{}));
  SHOW(cudaMemcpyBatchAsync(to, from, sizes, 2, &how, &first, 1, stream));
  VALUE(fetch(words) * 10 + fetch(words + 2));
  SHOW(cudaDeviceEnablePeerAccess(0, 0));
  SHOW(cudaDeviceDisablePeerAccess(0));
  SHOW(cudaDeviceGetP2PAttribute(&priority, cudaDevP2PAttrAccessSupported, 0, 0));
}

/// What the exporter sends to the importer.
struct Parcel {
  cudaIpcMemHandle_t memory;
  cudaIpcEventHandle_t event;
  cudaMemPoolPtrExportData pooled, ofAnotherPool;
  int poolFile;
};

void importParcel(const Parcel& parcel) {
  int *word, *again, *pooled;
  cudaEvent_t event;
  cudaMemPool_t pool;
  SHOW(cudaIpcOpenMemHandle(reinterpret_cast<void**>(&word), parcel.memory, 0));
  SHOW(cudaIpcOpenMemHandle(reinterpret_cast<void**>(&word), {}, 1));
  MUST(cudaIpcOpenMemHandle(reinterpret_cast<void**>(&word), parcel.memory, 1));
  MUST(cudaIpcOpenMemHandle(reinterpret_cast<void**>(&again), parcel.memory, 1));
  VALUE(word == again);
  MUST(cudaIpcOpenEventHandle(&event, parcel.event));
  MUST(cudaStreamWaitEvent(nullptr, event));
  VALUE(fetch(word));
  add<<<1, 1>>>(word, 10);
  MUST(cudaEventRecord(event));

  MUST(cudaMemPoolImportFromShareableHandle(&pool, reinterpret_cast<void*>(long{parcel.poolFile}),
                                            cudaMemHandleTypePosixFileDescriptor, 0));
  const cudaMemAccessDesc access{kDevice, cudaMemAccessFlagsProtReadWrite};
  MUST(cudaMemPoolSetAccess(pool, &access, 1));
  cudaMemPoolPtrExportData data = parcel.ofAnotherPool;
  SHOW(cudaMemPoolImportPointer(reinterpret_cast<void**>(&pooled), pool, &data));
  data = parcel.pooled;
  MUST(cudaMemPoolImportPointer(reinterpret_cast<void**>(&pooled), pool, &data));
  SHOW(cudaMallocFromPoolAsync(&again, 4, pool, nullptr));
  add<<<1, 1>>>(pooled, 7);
  MUST(cudaFreeAsync(pooled, nullptr));
  MUST(cudaDeviceSynchronize());
  for (int closes = 0; closes < 3; ++closes) SHOW(cudaIpcCloseMemHandle(word));
}

void importer() {
  Parcel parcel;
  if (read(STDIN_FILENO, &parcel, sizeof parcel) == sizeof parcel) importParcel(parcel);
}

void processes() {
  zeros();
  int *word = zeros(), *pooled, *host;
  const cudaEvent_t event = newEvent(cudaEventInterprocess | cudaEventDisableTiming);
  const cudaMemPool_t pool = newPool(kDevice, 0, cudaMemHandleTypePosixFileDescriptor);
  Parcel parcel;
  void* opened;
  add<<<1, 1>>>(word, 1);
  MUST(cudaMallocHost(&host, 4));
  SHOW(cudaIpcGetMemHandle(&parcel.memory, host));
  SHOW(cudaIpcGetEventHandle(&parcel.event, newEvent()));
  MUST(cudaIpcGetMemHandle(&parcel.memory, word));
  MUST(cudaIpcGetEventHandle(&parcel.event, event));
  SHOW(cudaIpcOpenMemHandle(&opened, parcel.memory, 1));
  add<<<1, 1>>>(word, 2);
  MUST(cudaEventRecord(event));
  MUST(cudaMallocFromPoolAsync(&pooled, 4, pool, nullptr));
  MUST(cudaMemset(pooled, 0, 4));
  MUST(cudaDeviceSynchronize());
  int file, ends[2];
  MUST(cudaMemPoolExportToShareableHandle(&file, pool, cudaMemHandleTypePosixFileDescriptor, 0));
  MUST(cudaMemPoolExportPointer(&parcel.pooled, pooled));
  parcel.poolFile = dup(file);
  const cudaMemPool_t another = newPool(kDevice, 0, cudaMemHandleTypePosixFileDescriptor);
  MUST(cudaMallocFromPoolAsync(&opened, 4, another, nullptr));
  MUST(cudaMemPoolExportToShareableHandle(&file, another, cudaMemHandleTypePosixFileDescriptor, 0));
  MUST(cudaMemPoolExportPointer(&parcel.ofAnotherPool, opened));

  if (pipe(ends) != 0 || write(ends[1], &parcel, sizeof parcel) != sizeof parcel) return;
  if (fork() == 0) {
    dup2(ends[0], STDIN_FILENO);
    _exit(execl("/proc/self/exe", "memory", "importer", nullptr));
  }
  int status = -1;
  wait(&status);
  VALUE(status);
  SHOW(cudaEventSynchronize(event));
  VALUE(fetch(word));
  VALUE(fetch(pooled));
}

}  // namespace

int main(int count, char** arguments) {
  if (count > 1 && std::strcmp(arguments[1], "importer") == 0)
    return runSection(arguments, {SECTION(importer)});
  return runSection(arguments,
                    {SECTION(pools), SECTION(advice), SECTION(streams), SECTION(processes)});
}
