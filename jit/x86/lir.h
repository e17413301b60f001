// The low-level IR: x86 instructions, or short sequences of them, over virtual registers.
#pragma once

#include <array>
#include <optional>
#include <vector>

#include "jit/run/native_code.h"

namespace margay::jit::x86 {

using ir::kNone;
using Reg = u32;
using Label = u32;

// These are always in their own host registers.
inline constexpr Reg kActive = 0;   ///< The mask of the lanes that are running.
inline constexpr Reg kFrame = 1;    ///< Points to the Frame.
inline constexpr Reg kContext = 2;  ///< Points to the ExecutionContext.
inline constexpr Reg kShared = 3;   ///< Points to shared memory. Only for the base of an address.
inline constexpr Reg kPinnedCount = 4;

/// A kind of host register. Only AVX-512 has masks, and of one only as many bits count as the
/// vector that it goes with has elements.
enum class File : u8 { Scalar, Vector, Mask };
inline constexpr std::array kFiles{File::Scalar, File::Vector, File::Mask};

/// The vector registers that may be allocated, as a set. The others hold nothing between low-level
/// instructions.
constexpr u32 allocatableVectors(Target target) {
  return target == Target::Avx512 ? 0xffff'3fff : 0x7fff;
}

/// A 32-bit scalar is always zero-extended.
struct RegInfo {
  /// Where its value can be had without ever being stored.
  enum class Home : u8 { None, Immediate, Context, Frame };

  File file = File::Scalar;
  Home home = Home::None;
  u64 value = 0;         ///< The immediate, or the offset.
  bool changes = false;  ///< Whether its home may be written, so that it serves one instruction.
  bool described = false;
  LiveSlot::Role role = LiveSlot::Role::Common;
  u8 firstLane = 0;
};

enum class Condition : u8 {
  Equal,
  NotEqual,
  Less,
  LessEqual,
  Greater,
  GreaterEqual,
  Below,
  BelowEqual,
  Above,
  AboveEqual,
  Disjoint,  ///< No bit is set in both.
  Overlap,
};

enum class Code : u8 {
#define MARGAY_VECTOR_OP(mnemonic, ...) mnemonic,
#include "jit/x86/vector_ops.inc"
#undef MARGAY_VECTOR_OP
#define MARGAY_LIR_OP(name) name,
#include "jit/x86/ops.inc"
#undef MARGAY_LIR_OP
};

constexpr bool hasEffect(Code code) { return code >= Code::Store; }
/// Whether it is in vector_ops.inc.
constexpr bool isListed(Code code) { return code < Code::Fma; }

struct Inst {
  Code code = Code::Move;
  u8 size = 4;
  bool flag = false;
  Condition condition = Condition::Equal;
  Reg dst = kNone;
  std::array<Reg, 4> src{kNone, kNone, kNone, kNone};
  s64 imm = 0;
  Label label = kNone;
  u8 shift = 0;
  u8 slice = 0;  ///< The slice that it works for, which guides scheduling.
};

inline bool isMovable(const Inst& inst) {
  return !hasEffect(inst.code) && inst.dst >= kPinnedCount;
}

/// Memory accesses made a lane at a time, with their operands in rows of the context.
struct LaneRoutine {
  enum class Kind : u8 { Load, Store, Atomic };

  // Offsets from NativeCode::contextRows.
  static constexpr u32 kOffsets = 0;         ///< Signed 32-bit distances from the address.
  static constexpr u32 kValues = kRowBytes;  ///< `count` rows, or an Atomic's operands.
  static constexpr u32 kOldRow = 2;  ///< The row of values in which an Atomic leaves what it found.

  u32 valueSize() const { return std::max(size, 4U); }  ///< Of an element in its row.
  friend bool operator==(const LaneRoutine&, const LaneRoutine&) = default;

  Kind kind = Kind::Load;
  u32 size = 4;  ///< Of an element in memory. A Load takes 1, 2 or 4 adjacent words, or 8 bytes.
  u32 count = 1;
  u32 pitch = 4;                 ///< From one element in memory to the next.
  std::optional<s64> stride;     ///< From lane to lane, in place of the row of offsets.
  u32 firstLane = 0, lanes = 0;  ///< Multiples of kLeastSliceLanes.
  bool unshared = false;         ///< Whether only this worker can see the memory.
  bool shared = false;           ///< Whether it is the block's shared memory.
  bool returnsOld = false;
  bool releases = false;
  ir::AtomicOp op = ir::AtomicOp::Add;
  ir::Type type = ir::Type::U32;  ///< Of an Atomic. Floats are added in the current float mode.
};

struct PhiMove {
  Reg phi;
  Reg source;
};

/// Loops are contiguous, from a Mark to the LoopJump back to it, and all other jumps go forwards.
/// A register has one definition, unless it is a join's or the result of both a hot and a cold
/// path.
struct Function {
  /// Calls `visit` for each register that an instruction reads.
  template <class Visit>
  void forEachSource(const Inst& inst, Visit visit) const {
    for (Reg reg : inst.src) {
      if (reg != kNone) visit(reg);
    }
    if (inst.code != Code::LoopJump) return;
    for (const PhiMove& move : phiMoves[static_cast<size_t>(inst.imm)]) visit(move.source);
  }

  bool isVector(Reg reg) const { return regs[reg].file == File::Vector; }

  Target target = Target::Avx2;
  std::vector<Inst> code;
  std::vector<RegInfo> regs = std::vector<RegInfo>(kPinnedCount);
  std::vector<std::vector<PhiMove>> phiMoves;
  std::vector<LaneRoutine> routines;
  u32 labels = 0;
  u32 restingFloatMode = 0;  ///< Offsets in the context of MXCSR between blocks,
  u32 defaultFloatMode = 0;  ///< and as handlers need it.
  bool changesFloatMode = false;
};

}  // namespace margay::jit::x86
