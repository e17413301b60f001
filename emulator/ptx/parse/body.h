// The body of a function as written, and its parser.
#pragma once

#include <unordered_set>
#include <variant>

#include "emulator/ptx/parse/declaration.h"

namespace margay::ptx {

/// A name before a colon: a place in the code, or a directive that instructions refer to.
struct Label {
  enum class Kind : u8 { Code, Prototype, CallTargets, BranchTargets };

  Kind kind = Kind::Code;
  std::string_view name;
  Position position;
  Signature prototype;
  std::vector<std::string> targets;
};

/// A label is visible in the whole of its scope; a variable from its declaration on.
struct ScopeStart {
  std::vector<u32> labels;  ///< Indices into FunctionBody::labels.
};
struct ScopeEnd {};
struct LabelPlace {
  u32 label;
};
/// `.loc`
struct SourceLine {
  using Place = std::array<u32, 3>;  ///< A file, a line and a column.

  Place place;
  std::optional<Place> inlinedAt;  ///< The place of an earlier `.loc`.
};

using Statement = std::variant<Instruction, std::vector<Declaration>, ScopeStart, ScopeEnd,
                               LabelPlace, SourceLine>;

struct FunctionBody {
  std::vector<Statement> statements;  ///< From the outermost ScopeStart to its ScopeEnd.
  std::vector<Label> labels;
  /// The names that may have their address taken, or be indexed by a register.
  std::unordered_set<std::string_view> addressed;
};

/// Starts at the opening brace.
FunctionBody parseBody(const Lexer& lexer);

/// Skips the directives on register use that may follow a signature. Returns whether it met one.
bool skipAbiDirective(Lexer& lexer);

}  // namespace margay::ptx
