#include "tools/check/agent/shadow/shadow_memory.h"

#include <cstdlib>
#include <thread>

#include "emulator/machine/x86/hints.h"
#include "runtime/host/resources.h"

namespace margay::tools::check {
namespace {

/// The system is asked each time that the shadow has grown by this much.
constexpr u64 kStep = u64{32} << 20;
/// What the program and the reports are left with.
constexpr u64 kReserve = u64{256} << 20;

constinit std::atomic<u64> used = 0, granted = kStep;
constinit u64 limit = 0;

u64 availableBytes() {
  return std::min(runtime::availableHostMemory(), runtime::availableAddresses().value_or(~u64{0}));
}

bool mayGrowTo(u64 total, u64 bytes) {
  if (limit != 0 && total > limit) return false;
  if (total <= granted) return true;
  if (availableBytes() < kReserve + kStep + bytes) return false;
  granted = total + kStep;
  return true;
}

}  // namespace

void limitShadow(u64 bytes) { limit = bytes; }

void* allocateShadow(u64 bytes) {
  void* storage = mayGrowTo(used += bytes, bytes) ? std::calloc(bytes, 1) : nullptr;
  if (storage != nullptr) return storage;
  used -= bytes;
  throw std::bad_alloc();
}

void freeShadow(void* storage, u64 bytes) {
  if (storage == nullptr) return;
  std::free(storage);
  if (const u64 left = used -= bytes; left + 2 * kStep < granted) granted = left + kStep;
}

bool Sector::grow() {
  if (count_ == kMaxRecords) return false;
  const u16 count = count_, capacity = count * 2;
  auto* larger = static_cast<AccessRecord*>(allocateShadow(capacity * sizeof(AccessRecord)));
  std::ranges::copy(records(), larger);
  release();
  more_ = larger;
  count_ = count;
  capacity_ = capacity;
  return true;
}

void Sector::release() {
  if (capacity_ != 0) freeShadow(more_, capacity_ * sizeof(AccessRecord));
  // An untouched page of shadow stays untouched.
  if (count_ != 0 || capacity_ != 0) count_ = capacity_ = 0;
}

void Page::lock() {
  constexpr u32 kSpins = 128;
  for (u32 tries = 0; std::atomic_ref(locked_).exchange(true, std::memory_order_acquire); ++tries)
    tries < kSpins ? machine::spinPause() : std::this_thread::yield();
}

Sector* Page::expand(u32 count) {
  sectors_ = static_cast<Sector*>(allocateShadow(count * sizeof(Sector)));
  count_ = count;
  for (const AccessRecord& record : whole_.records()) {
    for (Sector& sector : std::span(sectors_, count)) sector.add(record);
  }
  whole_.release();
  return sectors_;
}

void Page::release() {
  whole_.release();
  if (uniform()) return;
  for (Sector& sector : std::span(sectors_, count_)) sector.release();
  freeShadow(std::exchange(sectors_, nullptr), count_ * sizeof(Sector));
}

}  // namespace margay::tools::check
