// Writes attention, and the operations that it is made of, in simpler nodes.
//
// The axes of the scores are the batch, the heads, the queries and the keys.
#pragma once

#include "libraries/cudnn/graph/builder.h"

namespace margay::libraries::cudnn::graph {

/// The operations of its subgraph must have been lowered.
void lowerAttention(Builder& builder, const Record& operation);
void lowerBandMask(Builder& builder, const Record& operation);
void lowerPages(Builder& builder, const Record& operation);
void lowerSoftmax(Builder& builder, const Record& operation);

/// NVIDIA's front end also spells attention out in products and pointwise operations, and the
/// library knows it by its shape. This gives such a graph, too, zeros for a wholly masked query.
void guardMaskedRows(Graph& graph);

}  // namespace margay::libraries::cudnn::graph
