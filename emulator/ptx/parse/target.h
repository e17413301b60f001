// What a module's first directives say, and their parser.
#pragma once

#include "emulator/binary/code_target.h"

namespace margay::ptx {

class Lexer;
struct Source;

/// The newest PTX that the driver presented, CUDA 13.0's, compiles.
inline constexpr u32 kDriverVersion = 90;
/// The newest that Margay reads.
inline constexpr u32 kNewestVersion = 99;

struct Target : CodeTarget {
  u32 version = 0;  ///< 85 for ISA 8.5.
  u32 addressBits = 32;
  bool debug = false;
  bool linked = false;  ///< Whether it has several targets, so that a function's own may be older.
};

/// Takes `.version`, and the `.target` that follows it. These all throw CodeError.
Target parseHeader(Lexer& lexer);
Target readHeader(const Source& source);
/// Takes what follows a `.target`. Linked modules have several, of which the newest counts.
void parseTarget(Lexer& lexer, Target& into);

}  // namespace margay::ptx
