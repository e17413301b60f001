// Instruction forms: the tables in forms/, and the kernel that runs each. README.md has the syntax.
#pragma once

#include <string>
#include <vector>

#include "emulator/ptx/parse/types.h"

namespace margay::conformance {

inline constexpr u32 kBlockThreads = 256;
inline constexpr u32 kCases = 4 * kBlockThreads;  ///< One a thread.
inline constexpr u32 kScratchBytes = 16;          ///< For each thread.

/// One register of a form.
struct Value {
  ptx::Type type = ptx::Type::B32;
  std::string domain;  ///< For an operand: how operands.cpp draws it.

  /// A byte is held in 16 bits, and a predicate is stored as 32.
  u32 bits() const { return type == ptx::Type::Pred ? 32 : std::max(bitsOf(type), 16U); }
};

struct Form {
  std::string name;
  std::vector<Value> results;
  std::vector<Value> operands;
  std::string body;
};

/// Register r of case c is in word `r * kCases + c`.
using Words = std::vector<u64>;

/// The names of the tables.
std::vector<std::string> families();
std::vector<Form> readFamily(const std::string& family);
std::vector<Form> parseForms(const std::string& table);

/// A module with a kernel for each form, whose parameters are `operands, results, scratch`.
std::string moduleOf(const std::vector<Form>& forms);
std::string kernelName(size_t index);

/// What a recording keeps of a form's results: eight hex digits.
std::string digest(const Words& results);

}  // namespace margay::conformance
