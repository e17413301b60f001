// A descriptor and all that it refers to, as the JSON in which programs keep their plans.
#pragma once

#include <string>

#include "libraries/cudnn/graph/record.h"

namespace margay::libraries::cudnn::graph {

std::string jsonOf(const Record& record);
/// Checks all that the program's own calls would. The record itself is not finalized yet.
Record recordOf(std::string_view json, Kind kind);

}  // namespace margay::libraries::cudnn::graph
