// Tells which architecture a listing is for, from its headings or its words.
#pragma once

#include "emulator/sass/decode/table/table.h"
#include "emulator/sass/listing/listing.h"

namespace margay::sass {

/// One of each set of architectures that share their encodings and their constant bank.
std::span<const u32> distinctArchitectures();

/// Throws CodeError, which lists those that are.
void requireDecodable(u32 architecture);
const Table& tableOf(u32 architecture);

/// The architecture that a heading names, if the statement is one.
std::optional<u32> architectureIn(const Statement& statement);

/// The architecture under which most words agree with their text. `read` reads the function as one
/// architecture, or throws CodeError. Throws CodeError, which says what to pass, if none stands
/// out.
u32 guessArchitecture(const std::function<ListedFunction(u32)>& read);

}  // namespace margay::sass
