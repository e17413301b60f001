// Accesses through one address register, which can share the work of checking and fetching.
#pragma once

#include <functional>
#include <optional>
#include <unordered_map>

#include "jit/analysis/speculation.h"

namespace margay::jit {

/// The elements of a load, store or atomic.
u32 elementCount(const Node& access);
/// The bytes that it touches in each lane.
u32 accessSize(const Node& access);
/// Its immediate offset, taken as signed.
s64 accessOffset(const Graph& graph, const Node& access);
/// The distance from each lane's address to the next lane's, if that is known, small and aligned.
std::optional<s64> accessStride(const Shapes& shapes, const Node& access);

/// Whether an effect's result reaches a value through others that `passes` accepts. It looks only
/// at the nearest few.
bool comesFromMemory(const Graph& graph, ValueId value, const std::function<bool(ValueId)>& passes);

/// An address that is one of the kernel's parameters plus a 32-bit index of known shape, times a
/// power of two. Its check can be made on the index alone.
struct Indexing {
  ValueId pointer = kNone;
  ValueId index = kNone;
  u32 shift = 0;
  bool isSigned = false;
};
std::optional<Indexing> indexingOf(const Graph& graph, const Shapes& shapes, const Node& access);

/// Accesses of one kind in one block, with no suspend point between them. The leader comes first,
/// and checks for all.
struct AccessGroup {
  ValueId leader = kNone;
  s64 lowest = 0;  ///< The least of their offsets.
  u32 span = 0;    ///< From there to the greatest.
  /// Whether they are loads of adjacent bytes, with no write between them, and the leader fetches
  /// them all.
  bool fetchedTogether = false;
};

class AccessGroups {
 public:
  AccessGroups(const Graph& graph, const Shapes& shapes, const Speculation& speculation);

  /// Null for an access on its own.
  const AccessGroup* of(ValueId access) const {
    const auto found = groups_.find(access);
    return found == groups_.end() ? nullptr : &found->second;
  }

  /// The next few members of a leader's group, if they are scalar loads that it can make at once.
  /// They then need not ask whether its check passed.
  std::span<const ValueId> fusedLoadsOf(ValueId leader) const;
  bool isFusedLoad(ValueId access) const;

 private:
  void findFusedLoads(std::vector<ValueId> members);
  void addGroup(std::span<const ValueId> byOffset, bool fetchedTogether);
  void divide(std::vector<ValueId> candidates, bool fetchedTogether);

  const Graph& graph_;
  const Shapes& shapes_;
  std::vector<u32> places_;  ///< Of each effect, in the order of the code.
  std::vector<u32> writes_;  ///< For each place, how many effects up to it may change memory.
  std::unordered_map<ValueId, AccessGroup> groups_;
  std::unordered_map<ValueId, std::vector<ValueId>> fusedLoads_;
};

}  // namespace margay::jit
