// Reads a file that a user names.
#pragma once

#include <stdexcept>
#include <string>
#include <vector>

namespace margay {

class InputError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// `-` is standard input. Throws InputError if it cannot be read, or has more than `limit` bytes.
std::string readInputFile(const std::string& path, size_t limit);
/// The lines of a text file, whatever its line ends and byte-order mark.
std::vector<std::string> readLines(const std::string& path, size_t limit);

/// Whether it is an ELF file, an archive or a fatbin.
bool isBinary(std::string_view bytes);
/// A binary as it is, or text as `plainText` gives it.
std::string readCodeFile(const std::string& path, size_t limit);

}  // namespace margay
