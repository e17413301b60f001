#include "tools/source/source_files.h"

#include <sys/stat.h>

#include "emulator/binary/input_file.h"
#include "tools/text/printable.h"

namespace margay::tools {
namespace {

bool isUsable(const std::string& path) {
  struct stat status {};
  return stat(path.c_str(), &status) == 0 && S_ISREG(status.st_mode) &&
         static_cast<u64>(status.st_size) <= SourceFiles::kMaxFileBytes;
}

std::string tidy(std::string_view line) {
  constexpr size_t kTabWidth = 8;
  std::string result;
  for (const char c : line) {
    result.append(c == '\t' ? kTabWidth - result.size() % kTabWidth : 1, c == '\t' ? ' ' : c);
  }
  return printable(result);
}

}  // namespace

const std::vector<std::string>& SourceFiles::lines(const std::string& path) {
  const auto [entry, fresh] = files_.try_emplace(path);
  if (!fresh) return entry->second;
  if (const std::string found(isUsable(path) ? path : baseName(path)); isUsable(found)) {
    try {
      for (const std::string& line : readLines(found, kMaxFileBytes))
        entry->second.push_back(tidy(line));
    } catch (const InputError&) {
      // With no lines, it is shown as a file that cannot be read.
      entry->second.clear();
    }
  }
  return entry->second;
}

std::string_view SourceFiles::line(const std::string& path, u32 number) {
  const std::vector<std::string>& all = lines(path);
  return number - 1 < all.size() ? std::string_view(all[number - 1]) : "";
}

std::string SourceFiles::missingHint(const std::string& path) {
  return "cannot read " + printable(path) + "; put it there, or in the current folder";
}

}  // namespace margay::tools
