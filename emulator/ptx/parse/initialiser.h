// Walks a variable's initialiser: once on loading, to check and size it, and again to store it.
#pragma once

#include <functional>

#include "emulator/ptx/parse/declaration.h"

namespace margay::ptx {

/// One scalar: `bits`, plus the address of a symbol, of which a mask may then pick one byte.
struct InitialValue {
  u64 bits = 0;
  std::optional<Token> symbol;
  bool generic = false;
  std::optional<u32> byte;

  u64 resolve(u64 symbolAddress) const {
    const u64 sum = symbolAddress + bits;
    return byte ? sum >> (*byte * 8) & 0xff : sum;
  }
};

using InitialValueVisitor = std::function<void(u64 byteOffset, const InitialValue&)>;

/// Starts after the `=`. Returns the number of items in the outermost braces.
u64 parseInitialiser(Lexer& lexer, const Declaration& variable, const InitialValueVisitor& visit);

}  // namespace margay::ptx
