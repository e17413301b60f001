#include "tools/check/front/questions.h"

#include <fstream>

namespace margay::tools::check {

namespace fs = std::filesystem;

std::vector<fs::path> findAskers(const fs::path& folder) {
  std::vector<fs::path> askers;
  std::error_code error;
  for (const auto& entry : fs::recursive_directory_iterator(folder, error)) {
    if (entry.path().filename() == "question") askers.push_back(entry.path().parent_path());
  }
  return askers;
}

void answer(const fs::path& asker, Collector& collector) {
  std::ofstream file(asker / "question");
  for (const Reported* finding : collector.takeRecent(asker)) {
    if (finding->isFault()) file << "margay: " << textOf(*finding);
  }
  file.close();
  // With no answer, the runner gives up and fails its test. A part of one could pass it.
  std::error_code ignored;
  if (file) {
    fs::rename(asker / "question", asker / "answer", ignored);
  } else {
    fs::remove(asker / "question", ignored);
  }
}

}  // namespace margay::tools::check
