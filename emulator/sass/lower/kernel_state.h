// What the instructions of one kernel share while they are lowered.
#pragma once

#include <array>
#include <functional>
#include <map>
#include <optional>

#include "emulator/ir/builder.h"
#include "emulator/sass/decode/instruction.h"
#include "emulator/sass/lower/groups.h"

namespace margay::sass {

/// The flags of the CC register before Volta, which are kept as the predicates from kFirstFlag on.
inline constexpr std::string_view kFlagNames[] = {"CC.Z", "CC.S", "CC.C", "CC.O", "CC.C2"};
inline constexpr u32 kFirstFlag = kTruePredicate + 1;

/// Gives reads of constant banks their meaning.
class BankReader {
 public:
  virtual ~BankReader() = default;

  /// Emits a read of c[bank][index + offset], where `index` is a B32. `type` is U32, U64, or a
  /// narrower integer that is extended by its sign. The result may be an immediate.
  virtual ir::Operand read(ir::Builder& builder, u32 bank, std::optional<ir::Operand> index,
                           s64 offset, ir::Type type) = 0;
};

/// The addition whose carry a predicate holds. It lets the instruction that adds the high words
/// be lowered as one 64-bit addition, in which the JIT can still recognise an address.
struct CarrySource {
  struct Term {
    Operand spelling;
    ir::Operand value;  ///< An immediate, or a temporary that nothing overwrites.
  };
  std::vector<Term> terms;
  Guard guard;                  ///< It is known only to instructions with this guard.
  u32 second = kTruePredicate;  ///< The predicate that holds the second carry of three terms.
};

/// What an XMAD left in a register, on the way to a * b + addend.
struct PartialProduct {
  /// Two that are equal have the same value.
  struct Factor {
    OperandKind kind;
    u32 number;
    s64 version;  ///< A register's count of writes, and otherwise the operand's value.
    bool operator==(const Factor&) const = default;
  };
  bool merged;  ///< It is the step with .MRG, which has no use for the two values.
  Factor a, b;
  ir::Operand bValue, addend;
};

/// The registers that differ across a quad of lanes, as one thread has worked them out. See
/// volta/quads.h.
struct Quad {
  struct Register {
    std::array<ir::Operand, 4> lanes;
    s64 version = 0;  ///< It is out of date once the register's count of writes is another.
  };
  std::map<u32, Register> registers;
  u32 viewed = 0;  ///< The lane whose values the registers hold.
};

enum class Hidden : u8 { BarrierResult, ReturnLow, ReturnHigh };

class KernelState {
 public:
  /// `builder` must be at the kernel's entry, ahead of every instruction. `architecture` is 90 for
  /// sm_90, and `sharedBytes` is as in ir::Program.
  KernelState(ir::Builder& builder, u32 architecture, BankReader& banks, u32 sharedBytes = 0,
              DevicePtr narrowBase = 0);

  ir::Builder& builder() const { return builder_; }
  u32 architecture() const { return architecture_; }
  u32 sharedBytes() const { return sharedBytes_; }
  BankReader& banks() const { return banks_; }
  /// What 32-bit global addresses count from.
  DevicePtr narrowBase() const { return narrowBase_; }

  /// R, UR, P or UP `number`, made on first use. RZ and PT are immediates. Every thread has its own
  /// copy of the uniform registers.
  ir::Operand reg(OperandKind kind, u32 number);
  /// The same value, as an instruction with that guard sees it. Where the last write had the same
  /// guard this is what it wrote, and so is free of the lanes in which it did not run.
  ir::Operand read(OperandKind kind, u32 number, const Guard& guard);
  /// Records that for `read`, after the write. `value` is an immediate or a temporary.
  void setGuardedValue(OperandKind kind, u32 number, const Guard& guard, ir::Operand value);
  /// Writes to one of those. A write to RZ or PT is dropped.
  void assign(OperandKind kind, u32 number, ir::Operand value);
  /// The predicate under which an instruction runs.
  ir::Operand condition(const Guard& guard);

  /// Call this wherever control can arrive other than from the instruction just lowered.
  void startBlock();

  Groups& groups() { return groups_; }
  /// The lanes that shuffles, votes and the like act across: those of the group that pass the
  /// instruction's guard.
  ir::Operand members();
  /// Puts a mask in the group's place, from WARPSYNC.COLLECTIVE to ENDCOLLECTIVE.
  void setCollective(std::optional<ir::Operand> mask) { collective_ = mask; }
  /// Runs what `body` emits only in the lanes for which `condition` holds.
  void emitGuarded(ir::Operand condition, const std::function<void()>& body);
  /// From BMOV.PQUAD until MACTIVE is restored.
  std::optional<Quad>& quad() { return quad_; }
  /// A predicate, in a loop that serves one lane at a time with uniform instructions: whether
  /// this one had yet to be served when the turn began.
  std::optional<ir::Operand>& unserved() { return unserved_; }

  /// A word of a thread's state that no ordinary operand names.
  ir::Operand hidden(Hidden which);

  /// A predicate: whether the block has others in its cluster.
  ir::Operand inCluster() const { return inCluster_; }
  /// The block's rank in its cluster.
  ir::Operand clusterRank() const { return clusterRank_; }
  /// What machine code adds to an offset in the block's own shared memory to make an address.
  ir::Operand sharedBase() const { return sharedBase_; }

  /// Null if the predicate's value is not known to be a carry under that guard.
  const CarrySource* carrySource(const Operand& predicate, const Guard& guard) const;
  void setCarrySource(const Operand& predicate, CarrySource source);

  // For R `number`. The product is null unless nothing has written the register since it was set.
  s64 writesTo(u32 number) const { return writes_[number]; }
  const PartialProduct* partialProduct(u32 number) const;
  void setPartialProduct(u32 number, const PartialProduct& product) { products_[number] = product; }

 private:
  using Name = std::pair<OperandKind, u32>;

  ir::Builder& builder_;
  u32 architecture_;
  BankReader& banks_;
  u32 sharedBytes_;
  DevicePtr narrowBase_;
  std::map<Name, ir::Operand> registers_;
  std::map<Name, CarrySource> carries_;
  std::map<u32, PartialProduct> products_;
  std::array<u32, kZeroRegister + 1> writes_{};
  std::map<Name, std::pair<Guard, ir::Operand>> guardedValues_;
  std::map<Hidden, ir::Operand> hidden_;
  Groups groups_;
  std::optional<ir::Operand> collective_;
  std::optional<Quad> quad_;
  std::optional<ir::Operand> unserved_;
  bool isGuarded_ = false;
  std::optional<ir::Operand> passing_;  ///< The members that pass the guard, once asked for.
  ir::Operand inCluster_ = ir::immPred(false);
  ir::Operand clusterRank_ = ir::imm32(0);
  ir::Operand sharedBase_ = ir::imm32(0);
};

constexpr bool isPredicate(OperandKind kind) {
  return kind == OperandKind::Predicate || kind == OperandKind::UniformPredicate;
}

constexpr bool isRegister(OperandKind kind) {
  return kind == OperandKind::Register || kind == OperandKind::UniformRegister;
}

}  // namespace margay::sass
