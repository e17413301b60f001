// A function's instructions as a list, with their source lines and loops, in either instruction
// set.
#pragma once

#include "emulator/binary/cubin_lines.h"
#include "tools/dump/device_code.h"

namespace margay::tools::dump {

/// The text of a word that does not decode.
inline constexpr const char* kUnknownWord = "???";

struct Statement {
  u32 position = 0;  ///< Its line in the PTX, or its address.
  std::string text;
  std::string file;  ///< Empty without a line table.
  u32 line = 0;
  u32 target = ir::kNone;  ///< The index of the statement that it may jump to.
  bool continues = true;   ///< Whether the next may follow it.
};

/// Indices of statements. The last jumps back to the first.
struct Loop {
  u32 first = 0, last = 0;

  u32 size() const { return last - first + 1; }
};

struct Code {
  std::string name;  ///< Mangled.
  bool kernel = false;
  std::vector<Statement> statements;
  std::vector<Loop> loops;  ///< By their first statements.
};

/// Every function that has a body. Text that makes no sense is passed over.
std::vector<Code> listPtx(std::string_view text);
/// A section's code, without the padding at its end.
Code listSass(const cubin::Cubin& cubin, const cubin::LineTable& lines,
              const cubin::Function& function);
/// Either, for the functions that `wanted` accepts by their mangled names. Throws CodeError.
std::vector<Code> listImage(const Image& image,
                            const std::function<bool(std::string_view)>& wanted);

/// Fills in the loops, once the targets are known.
void findLoops(Code& code);

}  // namespace margay::tools::dump
