// One thread of a paused launch: its place, its registers and the memory that it can reach.
#pragma once

#include "tools/debug/agent/replay/replay.h"

namespace margay::tools::debug {

/// A function that a thread is in, whether it was called or inlined.
struct Frame : SourceFrame {
  LexicalScope lexicalScope() const { return {origin, scope, depth}; }

  ir::OriginId origin = ir::kNone;
  u32 depth = 0;  ///< The real calls that it is in.
};

/// Members throw CommandError.
class ThreadView final : public Scope {
 public:
  /// Names are by default those of the innermost frame.
  ThreadView(Replay& replay, Thread thread, LexicalScope lexicalScope = {})
      : replay_(replay), kernel_(replay.kernel()), thread_(thread), lexicalScope_(lexicalScope) {}

  /// `block (0,0,0) thread (3,0,0)`
  std::string name() const;
  /// The instruction that it runs next or waits in, or kExited.
  ir::OriginId pc() const;
  /// That, and then the calls that it is in.
  std::vector<ir::OriginId> calls() const;
  /// The innermost first.
  std::vector<Frame> frames() const;
  LexicalScope lexicalScope() const;
  /// Null once it has exited.
  const machine::Strand* strand() const;
  const WarpState& warp() const;

  Value registerValue(ir::RegId reg) const;
  /// The parameters and locals that are in scope, the innermost first.
  std::vector<const debug_info::SourceVariable*> variables() const;
  Value valueOf(const debug_info::SourceVariable& variable) const;
  std::optional<Value> findInSource(const std::string& name) const override;
  Value lookUp(const std::string& name) const override;
  u64 load(const Place& place, u32 bytes) const override;
  void store(const Place& place, u32 bytes, u64 bits) const;

 private:
  struct Word {
    u64 bits = 0;
    std::optional<Place> place;  ///< If it can be set.
  };

  bool isInKernel(const debug_info::SourceVariable& global) const;
  ir::OriginId progress() const;
  std::optional<Word> frameRegister(const std::string& name) const;
  std::optional<Word> boundWord(const std::string& name, u32 word) const;
  Word ptxRegister(const debug_info::SourceVariable& variable, const std::string& name,
                   bool wide) const;
  Place symbolPlace(const debug_info::SourceVariable& variable, const std::string& name) const;
  u64 stackPointerAtCall(const debug_info::SourceVariable& variable) const;

  std::optional<ir::RegId> findRegister(std::string name) const;
  /// One, or for 8 bytes of machine code a pair.
  std::vector<ir::RegId> registersOf(const Place& place, u32 bytes) const;
  std::optional<Value> findBuiltIn(std::string_view name) const;
  std::optional<Value> findVariable(const std::string& name) const;
  std::byte* locate(const Place& place, u64 offset, machine::Access access) const;
  std::byte constantByte(u32 bank, u64 offset) const;
  u32 driverWord(u32 offset) const;

  Replay& replay_;
  const DebuggedKernel& kernel_;
  Thread thread_;
  LexicalScope lexicalScope_;
};

}  // namespace margay::tools::debug
