// Opens a recording, past the head that says what made it.
#pragma once

#include <fstream>
#include <string>

namespace margay::test {

inline std::ifstream openRecording(const std::string& path) {
  std::ifstream file(path);
  for (std::string line; file.peek() == '#';) std::getline(file, line);
  return file;
}

}  // namespace margay::test
