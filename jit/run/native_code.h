// What the compiler hands to the runner: machine code, and tables about it.
#pragma once

#include <deque>

#include "emulator/machine/ops/steps.h"
#include "jit/run/code_pages.h"
#include "jit/run/layout.h"

namespace margay::jit {

/// An operand that generated code leaves in a short form, for the runner to write out as a row.
struct ShortOperand {
  enum class Form : u8 {
    Affine,  ///< The row starts with a u64 base for each of `bases` rows of lanes.
    Bits,    ///< It starts with a lane mask.
  };

  Form form = Form::Affine;
  bool wide = false;
  u32 row = 0;  ///< Its offset.
  u32 bases = 1;
  s64 stride = 0;
  u32 termRow = ir::kNone;  ///< See Shape::term. It comes earlier in the list, if it is short.
  bool signedTerm = false;
  s64 scale = 0;
};

/// For an AccessCache that counts in indices from a pointer that is fixed for the launch.
struct IndexSpec {
  u32 pointer = 0;  ///< Where the context holds it.
  u32 alignment = 1;
  s64 least = 0, most = 0;  ///< Of the first lane's index, so that no later lane's wraps.
};

/// How to renew an AccessCache.
struct CacheSpec {
  u32 offset = 0;  ///< In the context.
  ir::Space space = ir::Space::Global;
  machine::Access access = machine::Access::Read;
  u64 reach = 0;  ///< The bytes that must be valid from an accepted address on.
  u64 unit = 1;
  u64 bias = 0;  ///< The instruction's offset, which is taken off the base once and for all.
  bool gathers = false;     ///< Offsets from the base must fit a vector's 32-bit elements.
  bool onlyGlobal = false;  ///< For float atomics, which shared memory does in another way.
  std::optional<IndexSpec> indexed;  ///< Then `unit` is the scale.
};

/// A place where generated code runs an op through its handler.
struct CallSite {
  machine::Step step;
  std::vector<ShortOperand> operands;
  bool inFrame = false;      ///< Its rows are in the frame, since it may wait; else in the context.
  bool flatResults = false;  ///< The code reads each row's first lane, active or not.
  std::vector<u32> caches;   ///< Those that it renews.
};

/// A spill slot that is live across a suspend point, and which lanes it speaks for.
struct LiveSlot {
  enum class Role : u8 { Common, Bits, Words, Doubles };

  u32 offset = 0;
  u8 bytes = 0;
  Role role = Role::Common;
  u8 firstLane = 0;
};

/// A place where a strand can stop and later resume.
struct SuspendPoint {
  /// What becomes of the ring of frames.
  enum class Ring : u8 {
    Leaves,
    Waits,   ///< At a plain barrier. The next frame runs if the whole strand is here.
    Yields,  ///< The next frame runs.
  };

  machine::Stop::Kind kind = machine::Stop::Kind::Sync;
  Ring ring = Ring::Leaves;
  u32 site = ir::kNone;
  u32 loop = ir::kNone;  ///< The innermost one around it.
  size_t skip = 0;       ///< Where in the code a strand split from this one starts.
  std::vector<std::span<const LiveSlot>> live;  ///< Groups of NativeCode::liveSlots.
};

/// A value that is fixed for a launch. The context holds it as a scalar, after a vector of it.
struct LaunchValue {
  ir::Op op;  ///< Special, Load from a bank, or a pure op.
  ir::Mods mods;
  bool wide;
  u64 address;
  u32 offset;
  std::vector<u32> sources;  ///< Of a pure op: where the context has their scalars.
};

struct NativeCode {
  explicit NativeCode(const Geometry& its) : geometry(its) {}

  Geometry geometry;
  CodePages code;
  size_t start = 0;  ///< Where a new warp begins. The code itself begins with the way in from C++.
  size_t leave = 0;  ///< Returns the current frame to C++.
  /// Goes round a ring again if all its frames are at yield points, or none is. Otherwise leaves.
  size_t lapEnd = 0;
  bool hasYieldPoints = false;

  /// A new context.
  std::vector<std::byte> data = std::vector<std::byte>(sizeof(ExecutionContext));
  u32 contextRows = 0;
  u32 waitingMasks = 0;
  u32 frameRows = 0;
  u32 frameBytes = 0;

  std::vector<LaunchValue> launchValues;
  std::vector<CacheSpec> caches;
  std::deque<CallSite> sites;
  std::vector<SuspendPoint> suspendPoints;
  std::vector<std::vector<LiveSlot>> liveSlots;  ///< Each group is live at a run of suspend points.
  std::deque<ir::Inst> insts;
  machine::StepPool steps;

  size_t sharedOffset() const { return alignUp(data.size(), size_t{kWidestVector}); }
};

}  // namespace margay::jit
