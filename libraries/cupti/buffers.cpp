#include "libraries/cupti/buffers.h"

#include <atomic>
#include <cstring>
#include <mutex>
#include <utility>

namespace margay::libraries::cupti {
namespace {

struct Buffer {
  bool hasRoom(size_t bytes) const {
    return start != nullptr && size - used >= bytes && (mostRecords == 0 || records < mostRecords);
  }

  std::byte* start = nullptr;
  size_t size = 0, mostRecords = 0, used = 0, records = 0;
};

/// It is held through the program's callbacks, so that a flush returns only when all is handed
/// back.
constinit std::recursive_mutex mutex;
constinit LendBuffer lendBuffer = nullptr;
constinit TakeBuffer takeBuffer = nullptr;
constinit Buffer current;
constinit std::atomic<size_t> dropped = 0;

}  // namespace

void setBufferCallbacks(LendBuffer lend, TakeBuffer take) {
  const std::lock_guard lock(mutex);
  if (take != takeBuffer) flushRecords();
  lendBuffer = lend;
  takeBuffer = take;
}

void addRecord(const void* record) {
  const size_t bytes = sizeOfRecord(*static_cast<const Kind*>(record));
  const std::lock_guard lock(mutex);
  if (!current.hasRoom(bytes) && lendBuffer != nullptr) {
    flushRecords();
    const InCallback callback;
    lendBuffer(&current.start, &current.size, &current.mostRecords);
  }
  if (!current.hasRoom(bytes)) {
    ++dropped;
    return;
  }
  std::memcpy(current.start + current.used, record, bytes);
  current.used += bytes;
  ++current.records;
}

void flushRecords() {
  const std::lock_guard lock(mutex);
  const Buffer full = std::exchange(current, {});
  const InCallback callback;
  if (full.start != nullptr) takeBuffer(0, 0, full.start, full.size, full.used);
}

size_t takeDroppedCount() { return dropped.exchange(0); }

}  // namespace margay::libraries::cupti
