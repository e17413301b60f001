// Tells a test runner in the program what has been found since it last asked.
//
// The runner makes a folder inside the command's, and names that in MARGAY_CHECK_FOLDER for itself
// and its children. To ask, it creates the file `question` there. The command replaces that with
// `answer`, which has the text of each fault that those processes have met, or met again.
#pragma once

#include <filesystem>
#include <vector>

#include "tools/check/front/collector.h"

namespace margay::tools::check {

/// The folders that hold a question. Collect after this, so that the answers are up to date.
std::vector<std::filesystem::path> findAskers(const std::filesystem::path& folder);
void answer(const std::filesystem::path& asker, Collector& collector);

}  // namespace margay::tools::check
