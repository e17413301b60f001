// An encoding as it is compiled from a table: a tree of tests on a word's bits and of the parts of
// the instruction that they give.
#pragma once

#include <string>
#include <vector>

#include "emulator/sass/decode/instruction.h"

namespace margay::sass::table {

inline Word operator|(Word a, Word b) { return {a.low | b.low, a.high | b.high}; }
inline Word operator&(Word a, Word b) { return {a.low & b.low, a.high & b.high}; }
inline Word operator~(Word a) { return {~a.low, ~a.high}; }

/// Up to 64 bits of a word, gathered from one or more runs.
class Field {
 public:
  /// Adds a run above those already there.
  void append(u32 start, u32 width);

  u32 width() const { return width_; }
  Word mask() const { return mask_; }
  u64 read(Word word) const;
  /// The word that has `value` in this field and no other bit.
  Word place(u64 value) const;

 private:
  struct Run {
    u32 start, width;
  };
  std::vector<Run> runs_;
  Word mask_;
  u32 width_ = 0;
};

/// A number made from a field. With an empty field it is the constant `flip`.
struct Value {
  Field field;
  u64 flip = 0;  ///< XORed in first.
  bool isSigned = false;
  u32 shift = 0;
  u32 addend = 0;

  u64 read(Word word) const;
};

enum class Action : u8 {
  // Structure. An empty Sequence always matches and an empty Choice never does.
  Sequence,
  Choice,
  // Tests.
  Equal,
  NotEqual,
  PowerOfTwo,
  Ignore,
  // Parts of the instruction.
  Guard,
  GuardInverted,
  GuardUniform,
  Modifier,
  Operand,
  // Parts of the latest operand.
  Negated,
  Absolute,
  Inverted,
  Reuse,
  Joined,
  Spaced,
  Enclosed,
  Suffix,
  Prefix,
  Bindless,
  Base,
  Uniform,
  Descriptor,
  Offset,
};

/// What one value of a field is called. No words is a default that is not printed.
struct Spelling {
  bool valid = false;
  std::vector<std::string> words;
};

struct Pattern {
  Action action = Action::Sequence;
  OperandKind kind = OperandKind::Register;
  FloatFormat format = FloatFormat::F32;
  Value value;
  u64 expected = 0;                 ///< For Equal and NotEqual.
  std::vector<Spelling> spellings;  ///< By value. Empty where the value is not named.
  std::vector<Pattern> children;
};

/// A part of an instruction, and the value that the word has for it.
struct Part {
  const Pattern* pattern;
  u64 value;
};

struct Match {
  std::vector<Part> parts;
  Word known;  ///< The bits that the pattern read or ignored.
};

/// Extends `found` if the word fits the pattern. A Choice takes its first alternative that fits.
bool match(const Pattern& pattern, Word word, Match& found);

/// Fills in the guard, modifiers and operands. Targets are relative to `nextAddress`.
void build(const Match& found, u64 nextAddress, Instruction& instruction);

}  // namespace margay::sass::table
