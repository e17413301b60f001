// Turns the program's operations into a graph's nodes.
#pragma once

#include "libraries/cudnn/graph/builder.h"

namespace margay::libraries::cudnn::graph {

/// Returns false if the record is not an operation's.
bool lowerOperation(Builder& builder, const Record& operation);
/// All those of an operation graph.
void lowerOperations(Builder& builder, const Record& graph);

/// That of a convolution's record. It rejects settings that no convolution has.
Convolution convolutionOf(const Record& record);

}  // namespace margay::libraries::cudnn::graph
