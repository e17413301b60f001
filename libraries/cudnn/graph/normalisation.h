// Lowers layer, instance, batch and RMS normalisation, and their gradients, to simpler nodes.
#pragma once

#include "libraries/cudnn/graph/builder.h"

namespace margay::libraries::cudnn::graph {

void lowerNorm(Builder& builder, const Record& operation);
void lowerNormGradient(Builder& builder, const Record& operation);

}  // namespace margay::libraries::cudnn::graph
