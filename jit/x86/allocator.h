// Assigns host registers while code is emitted, evicting whatever is needed latest.
#pragma once

#include <map>

#include "jit/x86/assembler.h"
#include "jit/x86/lifetimes.h"

namespace margay::jit::x86 {

/// An emitter asks for its sources with `use` or `find`, then for its result with `define`, and
/// only then emits, since each of them may emit a spill or a load.
///
/// A live value that is in no host register is in its slot of the frame. Each label takes the
/// assignment of one edge into it, and the other edges get moves to match.
class Allocator {
 public:
  Allocator(const Function& function, const Lifetimes& lifetimes, Assembler& assembler,
            u32 firstSlot);

  void begin(u32 place);

  /// Loads it if it is not in a register.
  int use(Reg reg);
  /// Leaves it where it is.
  Location find(Reg reg);
  bool dies(Reg reg) const { return reg >= kPinnedCount && lifetimes_[reg].end == place_; }
  /// May be the register of a source that dies here, the first such if it can.
  int define(Reg reg, std::initializer_list<Reg> reusable = {});

  /// Writes every live value to its slot, and empties the registers: all, or all but the scalars.
  void flush(bool scalars = true);

  /// What to jump to in order to reach a label from here.
  AsmLabel edgeTo(Label label);
  /// Leaves here for a label. `fallsThrough` if that is the next thing to be emitted.
  void jump(Label label, bool fallsThrough);
  void loopJump(const Inst& inst);
  void mark(Label label);
  /// Says that control does not go on from here.
  void stop() { reachable_ = false; }
  /// Emits the edges that need moves. Call last.
  void emitEdges();

  u32 frameBytes() const { return frameBytes_; }
  u32 innerLoopSpills() const { return innerLoopSpills_; }
  /// The offset of a register's slot, or kNone.
  u32 slotOf(Reg reg) const { return slots_[reg]; }

 private:
  /// Host registers are numbered file after file, and a set of them has a bit for each.
  using Set = u64;
  static constexpr std::array<size_t, kFiles.size() + 1> kFirstOfFile{0, 16, 48, 56};
  static constexpr size_t kHostRegs = kFirstOfFile.back();

  /// What each host register holds.
  struct State {
    State() { holds.fill(kNone); }
    std::array<Reg, kHostRegs> holds;
    Set dirty = 0;  ///< Those whose slots are out of date.
  };

  struct Edge {
    State state;
    u32 from;
    AsmLabel asmLabel;
  };

  struct Target {
    AsmLabel asmLabel{};
    std::optional<State> state;
    std::vector<Edge> edges;
  };

  struct Stub {
    AsmLabel asmLabel;
    std::vector<Transfer> transfers;
    Label target;
  };

  static size_t firstOf(File file) { return kFirstOfFile[static_cast<size_t>(file)]; }
  static Location hostPlace(size_t index) {
    const File file = index < firstOf(File::Vector) ? File::Scalar
                      : index < firstOf(File::Mask) ? File::Vector
                                                    : File::Mask;
    return {Location::Kind::Register, file, index - firstOf(file)};
  }
  Set allocatable(File file) const { return Set{as_.allocatable(file)} << firstOf(file); }
  size_t indexIn(const State& state, Reg reg) const;
  static bool isHeld(size_t index) { return index < kHostRegs; }

  bool isFree(size_t index) const {
    return state_.holds[index] == kNone || lifetimes_[state_.holds[index]].end < place_;
  }
  Location homeOf(Reg reg);
  Location placeIn(const State& state, Reg reg);
  size_t acquire(File file);
  void writeBack(size_t index);
  int occupy(size_t index, Reg reg, bool dirty);
  std::vector<Transfer> transfersTo(Label label, const State& from, u32 fromPlace,
                                    std::span<const PhiMove> phis = {});
  State planLoop(const Inst& entry);
  std::vector<Reg> residentInvariants(const Lifetimes::Loop& loop, File file) const;

  const Function& function_;
  const Lifetimes& lifetimes_;
  Assembler& as_;
  State state_;
  u32 place_ = 0;
  Set locked_ = 0;
  bool reachable_ = true;

  std::vector<u32> slots_;
  std::multimap<u32, u32> slotsByEnd_[2];  ///< Of scalars and masks, and of vectors.
  u32 frameBytes_;
  u32 innerLoopSpills_ = 0;
  std::vector<Reg> becomes_;    ///< For a value that a back edge moves to a phi, that phi.
  std::vector<u8> phiIndices_;  ///< The host register that each phi has at its header.

  std::vector<Target> targets_;
  std::vector<Stub> stubs_;
};

}  // namespace margay::jit::x86
