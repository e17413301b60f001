#include "libraries/cupti/external_ids.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "libraries/cupti/calls.h"

namespace margay::libraries::cupti {
namespace {

constexpr u32 kOwners = 6;
using Stacks = std::array<std::vector<u64>, kOwners>;

/// Null while all are empty, since a thread-local may have no destructor.
constinit thread_local Stacks* stacks = nullptr;

}  // namespace

void pushExternalId(u32 owner, u64 id) {
  require(owner != 0 && owner < kOwners);
  if (stacks == nullptr) stacks = new Stacks;
  (*stacks)[owner].push_back(id);
}

void popExternalId(u32 owner, u64* last) {
  require(owner != 0 && owner < kOwners);
  require(stacks != nullptr && !(*stacks)[owner].empty(), Status::QueueEmpty);
  if (last != nullptr) *last = (*stacks)[owner].back();
  (*stacks)[owner].pop_back();
  if (std::ranges::all_of(*stacks, &std::vector<u64>::empty)) delete std::exchange(stacks, nullptr);
}

void forEachExternalId(FunctionRef<void(u32, u64)> visit) {
  for (u32 owner = 0; stacks != nullptr && owner < kOwners; ++owner) {
    if (!(*stacks)[owner].empty()) visit(owner, (*stacks)[owner].back());
  }
}

}  // namespace margay::libraries::cupti
