// What a module declares, found without parsing the bodies of its functions.
#pragma once

#include <deque>
#include <mutex>
#include <unordered_map>

#include "emulator/module.h"
#include "emulator/ptx/parse/declaration.h"
#include "emulator/ptx/parse/target.h"

namespace margay::ptx {

/// A kernel's performance directives.
struct Tuning {
  std::optional<Dim3> maxThreads, requiredThreads, requiredCluster;
  std::optional<u32> maxClusterBlocks, maxRegisters;
  bool explicitCluster = false;
  bool blocksAreClusters = false;
};

struct FunctionEntry {
  std::string_view name;
  Position position;
  bool kernel = false;
  bool weak = false;
  Signature signature;
  Tuning tuning;
  std::optional<Lexer> body;
  u64 address = 0;  ///< Unique in the process, but the address of nothing.
};

struct VariableEntry {
  std::string name;
  Declaration declaration;
  /// For a .global variable its index in ModuleIndex::globals, for a .const one its offset.
  u32 slot = 0;
};

/// Immutable once made, so any thread may use it.
class ModuleIndex {
 public:
  /// Throws CodeError.
  explicit ModuleIndex(Source source);

  const Source& source() const { return source_; }
  const Target& target() const { return target_; }
  const std::deque<FunctionEntry>& functions() const { return functions_; }
  /// The variables that have storage in global memory, and in the constant bank.
  const std::vector<const VariableEntry*>& globals() const { return globals_; }
  const std::vector<const VariableEntry*>& constants() const { return constants_; }
  /// Whether shared addresses hold their blocks' ranks, as on a GPU. Code for pairs of blocks
  /// reaches the first of a pair by clearing a bit of an address. Other code is faster without.
  bool hasRankedAddresses() const { return ranked_; }
  u32 constantBytes() const { return constantBytes_; }

  // Each of these returns null if there is none.
  const FunctionEntry* findFunction(std::string_view name) const;
  const VariableEntry* findVariable(std::string_view name) const;
  /// A .global or .const variable declared inside a function; `element` picks from a range.
  const VariableEntry* findStatic(const Declaration& declaration, u32 element) const;
  const std::string* findFile(u32 number) const;

  /// The device functions that a pointer may lead to. The first call reads every body.
  const std::vector<const FunctionEntry*>& addressTaken() const;

  /// The address of a .global or .const variable in its own space. `use` is where errors point.
  u64 addressOf(const VariableEntry& variable, const Placement& placement, Position use) const;

 private:
  friend class Indexer;

  Source source_;
  Target target_;
  std::deque<FunctionEntry> functions_;
  std::deque<VariableEntry> variables_;
  std::vector<const VariableEntry*> globals_, constants_;
  u32 constantBytes_ = 0;
  bool ranked_ = false;
  std::unordered_map<std::string_view, FunctionEntry*> functionsByName_;
  std::unordered_map<std::string_view, VariableEntry*> variablesByName_;
  std::unordered_map<const char*, size_t> staticsByPlace_;
  std::unordered_map<u32, std::string> files_;

  mutable std::once_flag addressTakenOnce_;
  mutable std::vector<const FunctionEntry*> addressTaken_;
};

}  // namespace margay::ptx
