#include "runtime/textures/textures.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

namespace margay::runtime {
namespace {

/// A GPU's handles index a table of this size, and it faults only past that.
constexpr u64 kTableEntries = u64{1} << 20;
/// On a GPU a destroyed object works until another takes its entry.
constexpr size_t kDestroyedKept = 1024;

}  // namespace

Handle Textures::addArray(const ArrayShape& shape) {
  return arrays_.add(std::make_shared<Array>(memory_, shape, false));
}

Handle Textures::addMipmap(const ArrayShape& shape, u32 levelCount) {
  // All are allocated before any is listed, so that running out of memory leaves nothing behind.
  std::vector<std::shared_ptr<const Array>> levels;
  for (u32 i = 0; i < std::clamp(levelCount, 1U, shape.fullLevelCount()); ++i)
    levels.push_back(std::make_shared<Array>(memory_, shape.level(i), true));
  const auto handles = std::make_shared<std::vector<Handle>>();
  for (const auto& level : levels) handles->push_back(arrays_.add(level));
  return mipmaps_.add(handles);
}

void Textures::freeArray(Handle handle) {
  if (!arrays_.at(handle)->isLevel()) arrays_.remove(handle);
}

void Textures::freeMipmap(Handle handle) {
  const auto levels = mipmaps_.remove(handle);
  for (const Handle level : *levels) arrays_.remove(level);
}

u64 Textures::addObject(TextureObject object) {
  const std::lock_guard lock(mutex_);
  objects_.emplace(++lastObject_, std::move(object));
  return lastObject_;
}

std::any Textures::description(u64 handle, texture::Object::Kind kind) const {
  const std::lock_guard lock(mutex_);
  const auto found = objects_.find(handle);
  require(found != objects_.end() && found->second.kind == kind);
  return found->second.description;
}

void Textures::destroyObject(u64 handle, texture::Object::Kind kind, std::vector<WorkRef> work) {
  const std::lock_guard lock(mutex_);
  const auto found = objects_.find(handle);
  if (found == objects_.end() || found->second.kind != kind) return;
  destroyed_.push_back({handle, std::move(found->second), std::move(work)});
  objects_.erase(found);
  dropFinishedLocked();
}

std::shared_ptr<const texture::Object> Textures::find(u64 handle) {
  const std::lock_guard lock(mutex_);
  dropFinishedLocked();
  const TextureObject* object = findLocked(handle);
  if (object == nullptr) return blankLocked(handle);
  std::optional<texture::Storage> storage =
      object->resource.resolve(memory_, !memory_.space().isChecked());
  if (!storage) return blankLocked(handle);
  return std::make_shared<texture::Object>(
      texture::Object{object->kind, *std::move(storage), object->sampler});
}

std::shared_ptr<const texture::Object> Textures::blankLocked(u64 handle) {
  if (memory_.space().isChecked() || (handle >= kTableEntries && handle > lastObject_))
    return nullptr;
  if (!std::exchange(reportedBlank_, true)) {
    report(
        fmt::format("a kernel uses handle {:#x}, which names no texture or surface that has "
                    "memory; it reads zeros, as on a GPU\n"
                    "  To find the place: margay check",
                    handle));
  }
  return std::make_shared<texture::Object>(texture::Object{texture::Object::Kind::Blank});
}

void Textures::clear() {
  arrays_.clear();
  mipmaps_.clear();
  const std::lock_guard lock(mutex_);
  objects_.clear();
  destroyed_.clear();
}

/// What was pending at one destruction is pending or finished at the next, so the oldest go first.
void Textures::dropFinishedLocked() {
  while (destroyed_.size() > (memory_.space().isChecked() ? 0 : kDestroyedKept) &&
         std::ranges::all_of(destroyed_.front().work, &QueuedWork::finished))
    destroyed_.pop_front();
}

const TextureObject* Textures::findLocked(u64 handle) const {
  if (const auto live = objects_.find(handle); live != objects_.end()) return &live->second;
  const auto destroyed = std::ranges::find(destroyed_, handle, &Destroyed::handle);
  return destroyed != destroyed_.end() ? &destroyed->object : nullptr;
}

}  // namespace margay::runtime
