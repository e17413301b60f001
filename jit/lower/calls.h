// Code that hands an op to its handler: always, or when the checks before its fast path fail.
#pragma once

#include "jit/lower/lowering.h"

namespace margay::jit {

enum class Rows : u8 { InContext, InFrame };

/// Emits the stores of an op's sources, and returns the number of its new CallSite.
u32 addSite(Lowering& lowering, ValueId id, Rows rows);

/// Emits a place where the strand stops. `site` is the op that it waits at, or kNone.
void suspend(Lowering& lowering, machine::Stop::Kind kind, u32 site,
             SuspendPoint::Ring ring = SuspendPoint::Ring::Leaves);

/// Stores a value's lanes as a row.
void storeRow(Lowering& lowering, Pointer row, const Slices& slices);
Slices loadRow(Lowering& lowering, Pointer row, bool wide);

/// Either call `always`; or branch to `slowPath` from any number of checks, call `endChecks`, emit
/// the fast path, `give` each result that is used, and call `finish`.
class HandlerCall {
 public:
  HandlerCall(Lowering& lowering, ValueId id);

  void always();

  Label slowPath();
  bool hasSlowPath() const { return slowPath_ != kNone; }
  /// Has the slow path renew this entry of NativeCode::caches.
  void renews(u32 cache) { caches_.push_back(cache); }
  void endChecks();
  /// Has the slow path run another op too, whose fast path follows this one's with no check.
  void bring(HandlerCall& other) { brought_.push_back(&other); }
  /// Says that there will be another path besides these two. Returns where it must end.
  Label fork();
  /// As `endChecks`, for checks that are themselves in cold code.
  void endColdChecks();
  /// Whether a result must be given as bases. If not, it is given as slices, or if a predicate,
  /// bits.
  bool wantsBases(u32 index) const;
  bool isUsed(u32 index) const { return l_.graph[resultId(index)].uses != 0; }
  void give(u32 index, const Slices& slices);
  void give(u32 index, const Bases& bases);
  void giveBits(u32 index, Reg bits) { give(index, Bases{bits}); }
  void finish();
  /// In place of a fast path, for a collective op whose members are all known to be present.
  void finishThroughHandler();

 private:
  ValueId resultId(u32 index) const {
    return l_.graph[id_].kind == Node::Kind::Effect ? id_ + 1 + index : id_;
  }
  bool isPredicate(u32 index) const { return l_.graph[resultId(index)].cls == ir::RegClass::Pred; }
  bool mayWait() const;
  void call(Rows rows);
  void fetchResult(u32 index, Rows rows);
  void assign(u32 index, std::vector<Reg> regs);

  Lowering& l_;
  ValueId id_;
  Label slowPath_ = kNone, join_ = kNone;
  std::vector<u32> caches_;
  std::vector<HandlerCall*> brought_;
  bool forked_ = false;  ///< Whether more than one path gives its results.
  std::optional<Values::Skippable> fastPath_;
  /// For each result, its distinct registers: by base, or by slice with low before high.
  std::vector<std::vector<Reg>> results_;
};

}  // namespace margay::jit
