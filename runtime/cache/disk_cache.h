// Keeps bytes from one process to the next, in a folder of the user's own.
#pragma once

#include <optional>
#include <string>

#include "runtime/cache/digest.h"
#include "runtime/config/cuda_variables.h"
#include "runtime/host/descriptor.h"

namespace margay::runtime {

/// Any threads of any processes may use one folder at once, and none waits for another. Nothing
/// fails: what cannot be written is dropped, and what cannot be trusted is not found.
class DiskCache {
 public:
  explicit DiskCache(CacheSettings settings) : settings_(std::move(settings)) {}

  bool enabled() const { return !settings_.folder.empty(); }
  std::optional<std::string> find(Digest key) const;
  /// Past the capacity, it removes the entries that have gone unused for longest.
  void add(Digest key, std::string_view bytes) const;

 private:
  /// None unless only this user can write to it.
  Descriptor openFolder() const;
  void account(const Descriptor& folder, u64 bytes) const;

  const CacheSettings settings_;
};

}  // namespace margay::runtime
