#include "libraries/cudnn/core/blocks.h"

#include <algorithm>
#include <array>
#include <mutex>
#include <utility>

namespace margay::libraries::cudnn {
namespace {

constexpr size_t kSmallest = 128 << 10, kMostIdle = 64 << 20;

struct Block {
  void* memory = nullptr;
  size_t bytes = 0;
};

constinit std::mutex mutex;
/// The one that fell idle last is the first.
constinit std::array<Block, 16> idle{};

void* takeIdle(size_t bytes) {
  const std::lock_guard lock(mutex);
  auto* found = std::ranges::find(idle, bytes, &Block::bytes);
  if (found == idle.end()) return nullptr;
  void* memory = std::exchange(*found, {}).memory;
  std::rotate(found, found + 1, idle.end());
  return memory;
}

void keepIdle(Block newest) {
  const std::lock_guard lock(mutex);
  std::ranges::rotate(idle, idle.end() - 1);
  operator delete(std::exchange(idle[0], newest).memory);
  for (size_t total = 0; Block & block : idle) {
    total += block.bytes;
    if (total > kMostIdle) operator delete(std::exchange(block, {}).memory);
  }
}

}  // namespace

std::shared_ptr<void> allocateBlock(size_t bytes) {
  if (bytes < kSmallest || bytes > kMostIdle)
    return {operator new(bytes), [](void* memory) { operator delete(memory); }};
  void* kept = takeIdle(bytes);
  return {kept != nullptr ? kept : operator new(bytes), [=](void* memory) {
            keepIdle({memory, bytes});
          }};
}

}  // namespace margay::libraries::cudnn
