// Finds the fatbins in an executable, a shared or static library, or an object file.
#pragma once

#include <span>
#include <vector>

namespace margay {

/// They point into the file.
struct Fatbins {
  std::vector<std::span<const std::byte>> own;
  /// What went into a device link whose result is among `own`. Only these have its PTX.
  std::vector<std::span<const std::byte>> linkInputs;
};

bool isArchive(std::span<const std::byte> bytes);
/// The contents of each member, with the tables of symbols and of long names. Throws CodeError.
std::vector<std::span<const std::byte>> archiveMembers(std::span<const std::byte> archive);

/// Takes one of those files, or a row of fatbins. Throws CodeError.
Fatbins findFatbins(std::span<const std::byte> file);

}  // namespace margay
