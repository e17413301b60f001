// What ends a launch early, as data. fault.cpp words it, from the table in faults.inc.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <vector>

#include "emulator/ir/program.h"

namespace margay::machine {

enum class Access : u8 { Read, Write, Update };

enum class Cause : u8 {
#define MARGAY_FAULT(cause, ...) cause,
#include "emulator/machine/faults.inc"
};

/// What went wrong. The cause's line in faults.inc shows which of the other fields it has.
struct Problem {
  Cause cause = Cause::Trap;
  Access access = Access::Read;
  ir::Space space = ir::Space::Generic;
  u64 address = 0;  ///< In that space. Or a handle.
  u32 size = 0;
  s64 given = 0, limit = 0;
  bool surface = false;  ///< Whether its {object} is a surface, and not a texture.
  std::string reason;    ///< The texture unit's own.
};

/// A guest instruction, with copies of what a report shows of it, since that may outlast the
/// kernel.
struct CodePlace {
  static CodePlace of(const ir::Program& program, ir::OriginId origin);
  friend bool operator==(const CodePlace&, const CodePlace&) = default;

  ir::OriginId origin = ir::kNone;
  std::optional<std::string> file;
  u32 line = 0;
  std::string instruction;
};

struct FaultingThread {
  std::string kernel;  ///< Demangled.
  CodePlace code;
  Dim3 thread, block;
};

/// Where some lanes are, in each of the warps from `firstWarp` to `lastWarp`.
struct WarpPlace {
  enum class State : u8 { Waits, Spins, Loops, Runs, Unstarted };

  State state = State::Waits;
  Dim3 block;
  u32 firstWarp = 0, lastWarp = 0;
  LaneMask lanes = 0;
  CodePlace code;
};

/// A cluster that has not ended, or a stream that polls a word.
struct Waiter {
  std::string name;  ///< Of a cluster, its kernel's, demangled.
  std::vector<WarpPlace> warps;
  std::optional<DevicePtr> polled;
};

/// `what` is a whole report, without the `margay: ` prefix or a last newline.
class Fault : public std::runtime_error {
 public:
  /// What a program can tell apart, by the error that it gets.
  enum class Kind : u8 {
    IllegalAddress,
    MisalignedAddress,
    InvalidAddressSpace,
    IllegalInstruction,
    InvalidPc,
    StackOverflow,
    Trap,
    TmemLeak,
    Assert,
    Deadlock,
    Timeout,
  };

  /// A service knows of no thread. The machine throws its problem again with one.
  explicit Fault(Problem problem, std::optional<FaultingThread> thread = std::nullopt);
  /// For a deadlock or a timeout. There is at least one waiter.
  Fault(Cause cause, std::vector<Waiter> waiters);

  Kind kind() const;
  const Problem& problem() const { return facts_->problem; }
  const std::optional<FaultingThread>& thread() const { return facts_->thread; }
  std::span<const Waiter> waiters() const { return facts_->waiters; }

  /// Whether the user has been told: by a tool, or of a failed assertion in CUDA's own words.
  bool isReported() const { return reported_ || kind() == Kind::Assert; }
  Fault asReported() const;

 private:
  struct Facts {
    Problem problem;
    std::optional<FaultingThread> thread;
    std::vector<Waiter> waiters;
  };

  explicit Fault(std::shared_ptr<const Facts> facts);
  static std::string describe(const Facts& facts);

  std::shared_ptr<const Facts> facts_;  ///< Shared, so that a copy cannot throw.
  bool reported_ = false;
};

// The parts of reports, for those that tools and the runtime arrange in their own way.

std::string toString(Dim3 coordinates);
/// Such as `4-byte global write`, and for that `wrote`.
std::string nameOfAccess(u32 size, ir::Space space, Access access);
std::string_view verbOf(Access access);
/// Such as `invalid 4-byte global write`.
std::string titleOf(const Problem& problem);
/// What the thread did, such as `wrote address 0x8, which ...`.
std::string actionOf(const Problem& problem);
/// The lines for the waiters from number `first` on, with a heading wherever their name changes.
/// Only the first few waiters are listed, and the rest counted.
std::vector<std::string> listWaiters(std::span<const Waiter> waiters, size_t first = 0);

}  // namespace margay::machine
