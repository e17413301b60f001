// Checks a descriptor's attributes, and works out those that the program only reads.
//
// Every graph has one engine, with no knobs, no notes and no workspace.
#pragma once

#include "libraries/cudnn/graph/record.h"

namespace margay::libraries::cudnn::graph {

Shared finalized(Record record);

}  // namespace margay::libraries::cudnn::graph
