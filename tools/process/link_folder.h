// The links that give libmargay.so NVIDIA's names, for an installation that cannot hold links.
#pragma once

#include <filesystem>

namespace margay::tools {

inline constexpr const char* kSonamesFile = "libmargay_sonames.so";

/// A folder in TMPDIR with a link to `library` for each line of the file `names`, and one to the
/// kSonamesFile beside it. It is kept, since the program replaces the command. Throws Failure.
std::filesystem::path linkFolder(const std::filesystem::path& library,
                                 const std::filesystem::path& names);

}  // namespace margay::tools
