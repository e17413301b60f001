// The buffers that a program lends for activity records. Any thread may call any function.
#pragma once

#include "libraries/cupti/records.h"

namespace margay::libraries::cupti {

using LendBuffer = void (*)(std::byte** buffer, size_t* size, size_t* mostRecords);
using TakeBuffer = void (*)(u64 context, u32 stream, std::byte* buffer, size_t size, size_t used);

/// With null functions, records are dropped.
void setBufferCallbacks(LendBuffer lend, TakeBuffer take);
/// A record starts with its kind, which gives its size.
void addRecord(const void* record);
/// Hands back the buffer that is being filled. Records are added whole, so none is left behind.
void flushRecords();
/// How many have found no room since the last time that this was asked.
size_t takeDroppedCount();

/// While one lasts the thread is in a function of the program's, whose CUDA calls are not traced.
class InCallback {
 public:
  InCallback() { ++depth; }
  ~InCallback() { --depth; }
  InCallback(const InCallback&) = delete;

  static bool now() { return depth != 0; }

 private:
  static inline constinit thread_local int depth = 0;
};

}  // namespace margay::libraries::cupti
