#include "runtime/memory/budget.h"

#include <algorithm>

#include "runtime/base/status.h"
#include "runtime/host/resources.h"

namespace margay::runtime {
namespace {

// Kept back for the program's own memory, compiled code and resident blocks: a share of the pages,
// and a larger one of limited addresses, which stacks and malloc's arenas take without touching.
constexpr u64 kPageShare = 16, kAddressShare = 4;
constexpr u64 kLeastKept = u64{64} << 20;
/// The allowance follows the host only in steps of this share of it, which what is kept back can
/// absorb. So a program that compares free memory before and after sees only its own changes.
constexpr u64 kStepShare = 32;

constexpr std::chrono::milliseconds kReviewPeriod{50};
/// Reviews take at most this share of the time.
constexpr int kReviewShare = 100;

u64 distance(u64 a, u64 b) { return std::max(a, b) - std::min(a, b); }

/// The allocations' addresses and touched pages are no longer among those available.
u64 affordable(u64 mapped, u64 resident) {
  u64 bytes = availableHostMemory() + resident;
  bytes -= std::max(bytes / kPageShare, std::min(bytes / 2, kLeastKept));
  if (const std::optional<u64> room = availableAddresses())
    bytes = std::min(bytes, (*room + mapped) / kAddressShare * (kAddressShare - 1));
  return bytes / kHugePageBytes * kHugePageBytes;
}

}  // namespace

u64 MemoryBudget::freeBytesAtStart(u64 capacity) { return std::min(capacity, affordable(0, 0)); }

u64 MemoryBudget::freeBytes(u32 ordinal) {
  const std::lock_guard lock(mutex_);
  review();
  return std::min(capacity_ - used_.at(ordinal), unpromised());
}

u64 MemoryBudget::usedBytes(u32 ordinal) {
  const std::lock_guard lock(mutex_);
  return used_.at(ordinal);
}

void MemoryBudget::charge(u32 ordinal, MemoryKind kind, u64 bytes, bool mapped) {
  const std::lock_guard lock(mutex_);
  const u64 onDevice = kind == MemoryKind::Device ? bytes : 0;
  require(onDevice <= capacity_ - used_.at(ordinal), Status::MemoryAllocation);
  if (bytes > unpromised() || promised_ + bytes > reviewMark_ || Clock::now() >= reviewTime_) {
    review(mapped ? bytes : 0);
    require(bytes <= unpromised(), Status::MemoryAllocation);
    reviewMark_ = promised_ + bytes + allowance_ / kStepShare;
  }
  used_.at(ordinal) += onDevice;
  promised_ += bytes;
}

void MemoryBudget::refund(u32 ordinal, MemoryKind kind, u64 bytes) {
  const std::lock_guard lock(mutex_);
  if (kind == MemoryKind::Device) used_.at(ordinal) -= bytes;
  promised_ -= bytes;
}

void MemoryBudget::review(u64 mapped) {
  const Clock::time_point start = Clock::now();
  // Counting resident pages is slow, and needless while the process has hardly grown or shrunk.
  const u64 committed = committedMemory();
  if (start >= reviewTime_ || distance(committed, committedAtCount_) > kLeastKept) {
    resident_ = space_.residentBytes();
    committedAtCount_ = committed;
    reviewTime_ =
        start + std::max<Clock::duration>(kReviewPeriod, (Clock::now() - start) * kReviewShare);
  }
  const u64 now = affordable(promised_ + mapped, std::min({resident_, committed, promised_}));
  if (distance(now, allowance_) > allowance_ / kStepShare) allowance_ = now;
}

}  // namespace margay::runtime
