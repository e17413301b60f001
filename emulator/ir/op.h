// The IR's ops and their modifiers.
#pragma once

#include <array>
#include <bit>
#include <string_view>

#include "emulator/base/scalars.h"

namespace margay::ir {

enum class Op : u8 {
#define MARGAY_OP(name, ...) name,
#include "emulator/ir/ops.inc"
};

enum class OpKind : u8 { Pure, Annotation, Local, Collective, Barrier, Call };

inline constexpr u32 kCommutative = 1;
inline constexpr u32 kReads = 2;     ///< Its result depends on memory.
inline constexpr u32 kWrites = 4;    ///< It has an effect, so it runs even if no result is used.
inline constexpr u32 kObserves = 8;  ///< A loop around it may be waiting for another thread.

struct OpInfo {
  std::string_view name;
  OpKind kind;
  u32 traits;
};

inline constexpr OpInfo kOps[] = {
#define MARGAY_OP(name, kind, traits, ...) {#name, OpKind::kind, traits},
#include "emulator/ir/ops.inc"
};

constexpr const OpInfo& info(Op op) { return kOps[static_cast<u8>(op)]; }

/// Whether an op neither reads nor changes anything but its operands.
constexpr bool isInert(Op op) { return info(op).kind <= OpKind::Annotation; }

/// What a register holds. A predicate is 0 or 1.
enum class RegClass : u8 { Pred, B32, B64 };

enum class Type : u8 {
  None,
  Pred,
  U8,
  S8,
  U16,
  S16,
  U32,
  S32,
  U64,
  S64,
  E4M3,
  E5M2,
  F16,
  BF16,
  F16x2,
  BF16x2,
  TF32,
  F32,
  F64,
};

constexpr bool isFloat(Type type) { return type >= Type::E4M3; }
constexpr bool isSigned(Type type) {
  return type == Type::S8 || type == Type::S16 || type == Type::S32 || type == Type::S64;
}

constexpr u32 bitsOf(Type type) {
  switch (type) {
    case Type::None: return 0;
    case Type::Pred: return 1;
    case Type::U8:
    case Type::S8:
    case Type::E4M3:
    case Type::E5M2: return 8;
    case Type::U16:
    case Type::S16:
    case Type::F16:
    case Type::BF16: return 16;
    case Type::U64:
    case Type::S64:
    case Type::F64: return 64;
    default: return 32;
  }
}

constexpr u32 bitsOf(RegClass cls) {
  return cls == RegClass::B64 ? 64 : cls == RegClass::B32 ? 32 : 1;
}

constexpr RegClass classOf(Type type) {
  return type == Type::Pred ? RegClass::Pred : bitsOf(type) == 64 ? RegClass::B64 : RegClass::B32;
}

/// The unsigned type that fills a register.
constexpr Type typeOf(RegClass cls) {
  return cls == RegClass::Pred ? Type::Pred : cls == RegClass::B64 ? Type::U64 : Type::U32;
}

enum class Round : u8 { Nearest, Down, Up, Zero, NearestAway };

/// A comparison is the set of outcomes for which it holds: 1 less, 2 equal, 4 greater, 8 unordered.
enum class Compare : u8 {
  Never,
  Lt,
  Eq,
  Le,
  Gt,
  Ne,
  Ge,
  Num,
  Nan,
  Ltu,
  Equ,
  Leu,
  Gtu,
  Neu,
  Geu,
  Always
};

/// Kernel parameters are constant bank kParamBank.
enum class Space : u8 { Generic, Global, Shared, Local, Const };

inline constexpr u32 kParamBank = 0;
inline constexpr u32 kUserBank = 3;
inline constexpr u32 kBankCount = 18;

/// Volatile is relaxed, but is also how code keeps plain data in memory. Machine code spells a
/// relaxed access of the system's scope alike, and has fences in place of the stronger orders.
enum class MemoryOrder : u8 { Weak, Volatile, Relaxed, Acquire, Release, AcqRel, SeqCst };
enum class Scope : u8 { Block, Cluster, Device, System };
/// The way to memory, other than the generic one, whose accesses a fence orders.
enum class Proxy : u8 { Generic, Alias, Async };

/// How an access or a fence is ordered with those of other threads, and of which.
struct Ordering {
  MemoryOrder order = MemoryOrder::Weak;
  Scope scope = Scope::Device;

  /// Whether other threads may race with it, by intent.
  constexpr bool isStrong() const { return order != MemoryOrder::Weak; }
  constexpr bool releases() const { return order >= MemoryOrder::Release; }
  friend constexpr bool operator==(const Ordering&, const Ordering&) = default;
};

// Bits of Mods::flags.
inline constexpr u16 kFtz = 1;
inline constexpr u16 kSat = 2;
inline constexpr u16 kRelu = 4;
inline constexpr u16 kSatFinite = 8;
inline constexpr u16 kPropagateNan = 16;
inline constexpr u16 kXorSignAbs = 32;
/// A weak access that the guest keeps out of the L1 cache, as code did before there were orders.
inline constexpr u16 kUncached = 64;
inline constexpr u16 kNoFlush = 128;  ///< An atomic F32 addition that keeps subnormals anywhere.
// PTX lowering leaves these two for ptx::fuseMultiplyAdds, which clears them.
inline constexpr u16 kMayFuse = 256;     ///< The guest named no rounding mode.
inline constexpr u16 kSubroutine = 512;  ///< The GPU calls a routine for it; nothing fuses across.
inline constexpr u16 kAligned = 1024;  ///< A barrier that all must reach at this very instruction.
/// A collective that only keeps a warp's lanes together. The guest did not ask to synchronise.
inline constexpr u16 kImplicit = 2048;
inline constexpr u16 kMayYield = 4096;  ///< A Reconverge does not wait for members that poll.
inline constexpr u16 kMayLeave = 8192;  ///< Nor for those that have branched past it.
/// A collective that lanes may reach at different depths of a recursion. Only their masks tell.
inline constexpr u16 kReentrant = 16384;
/// A copy that one thread makes for many, or a group of those.
inline constexpr u16 kBulk = 32768;

enum class AtomicOp : u8 { Add, Min, Max, And, Or, Xor, Inc, Dec, Exchange, Cas };
enum class ShuffleMode : u8 { Index, Up, Down, Butterfly };
enum class BarrierMode : u8 { Sync, Arrive, Popc, And, Or };
/// Arrive with a count of 0 only changes the bytes awaited. Drop also lowers later phases' count.
enum class MBarrierMode : u8 { Init, Invalidate, Read, Arrive, Drop };
enum class YieldReason : u8 {
  Preemption,  ///< A seeded schedule may switch warps.
  SharedLoad,  ///< The other warps are about to load what this one may soon overwrite.
  NewPhase,    ///< An mbarrier's phase may have completed, which wakes its waiters.
};
enum class TrapKind : u8 { Trap, Breakpoint, StackOverflow, BadJump, NotMulticast };

// The fields of an mbarrier's word that guests ask about. The pending count is negated.
inline constexpr u32 kMBarrierPhaseShift = 63;
inline constexpr u32 kMBarrierPendingShift = 43;
inline constexpr u32 kMBarrierCountBits = 20;

/// Functions that the driver supplies to device code, with their C signatures.
enum class Service : u8 { Printf, Malloc, Free, AssertFail, DeviceRuntime };

/// Registers that never change while a thread runs. Lowering derives the rest from them.
enum class Special : u8 {
  TidX,
  TidY,
  TidZ,
  BlockDimX,
  BlockDimY,
  BlockDimZ,
  BlockIdX,
  BlockIdY,
  BlockIdZ,
  GridDimX,
  GridDimY,
  GridDimZ,
  ClusterDimX,
  ClusterDimY,
  ClusterDimZ,
  LaneId,
  WarpId,
  SmId,
  SmCount,
  WarpsPerSm,
  ExplicitCluster,  ///< 1 if the launch named a cluster size.
  DynamicSharedBytes,
  LocalBytes,     ///< The size of a thread's local memory, and so the top of its stack.
  GridId,         ///< 64 bits.
  GridWorkspace,  ///< 64 bits: the grid barrier of a cooperative launch, else 0.
};

struct Mods {
  Type type = Type::None;
  Type from = Type::None;
  Round round = Round::Nearest;
  Compare compare = Compare::Never;
  Space space = Space::Generic;
  Ordering ordering;
  Proxy proxy = Proxy::Generic;
  u16 flags = 0;
  u32 aux = 0;  ///< See the op's line in ops.inc.

  constexpr bool has(u16 flag) const { return (flags & flag) != 0; }
  template <class Enum>
  constexpr Enum as() const {
    return static_cast<Enum>(aux);
  }
  friend constexpr bool operator==(const Mods&, const Mods&) = default;
};

/// For the ops whose mods.aux is a structure of at most four bytes.
template <class Form>
constexpr u32 toAux(Form form) {
  u32 aux = 0, shift = 0;
  for (const u8 byte : std::bit_cast<std::array<u8, sizeof form>>(form))
    aux |= u32{byte} << 8 * shift++;
  return aux;
}

template <class Form>
constexpr Form fromAux(const Mods& mods) {
  std::array<u8, sizeof(Form)> bytes{};
  for (u32 i = 0; i < bytes.size(); ++i) bytes[i] = static_cast<u8>(mods.aux >> 8 * i);
  return std::bit_cast<Form>(bytes);
}

}  // namespace margay::ir
