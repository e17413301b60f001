// Declarations of registers, variables and parameters, and their parser.
#pragma once

#include "emulator/ptx/parse/lexer.h"

namespace margay::ptx {

enum class Space : u8 { Generic, Reg, Param, Global, Const, Shared, Local };

std::string_view nameOf(Space space);

struct Declaration {
  std::string_view name;
  Position position;
  Space space = Space::Reg;
  Type type = Type::B32;
  u32 lanes = 1;  ///< Of a vector type.
  u32 alignment = 1;
  std::vector<u64> extents;  ///< Of an array. The first is 0 if nothing gives it.
  u64 size = 0;
  std::optional<u32> range;  ///< `name<N>` declares name0 to nameN-1.
  bool opaque = false;       ///< A reference to a texture, sampler or surface.
  bool external = false;
  bool managed = false;
  std::optional<Lexer> initialiser;  ///< Where it starts.
  std::vector<Token> mentions;       ///< The names in the initialiser.

  u32 elementBytes() const { return bytesOf(type) * lanes; }
  bool unsized() const { return !extents.empty() && extents[0] == 0; }
};

struct Signature {
  std::vector<Declaration> results;
  std::vector<Declaration> parameters;
};

/// Whether the next token names a state space.
bool atDeclaration(const Lexer& lexer);
/// From the state space to the semicolon.
std::vector<Declaration> parseDeclarations(Lexer& lexer);
/// A list in parentheses; empty if the next token opens none.
std::vector<Declaration> parseParameters(Lexer& lexer);
/// What follows `.attribute`. Returns whether it says `.managed`.
bool parseAttributes(Lexer& lexer);
/// What follows `.pragma`. No pragma changes what a program computes.
void skipPragma(Lexer& lexer);

}  // namespace margay::ptx
