// The kinds of descriptor in the graph API, and the attributes that each has.
#pragma once

#include "emulator/base/scalars.h"

namespace margay::libraries::cudnn::graph {

/// Numbered as cudnnBackendDescriptorType_t.
enum class Kind : int {
  Pointwise = 0,
  Convolution = 1,
  Engine = 2,
  Config = 3,
  Heuristics = 4,
  Plan = 5,
  IntermediateInfo = 6,
  KnobChoice = 7,
  KnobInfo = 8,
  LayoutInfo = 9,
  Graph = 15,
  Variants = 16,
  Tensor = 17,
  Matmul = 18,
  Reduction = 21,
  Rng = 32,
  KernelCache = 34,
  Device = 38,

  // These are operations.
  Forward = 10,
  BackwardFilter = 11,
  BackwardData = 12,
  Map = 13,
  Product = 19,
  Reduce = 22,
  Norm = 29,
  NormGradient = 30,
  Reshape = 31,
  Draw = 33,
  Pages = 35,
  Attention = 41,
  BandMask = 44,
  Softmax = 45,
};

/// Numbered as cudnnBackendAttributeType_t.
enum class ValueType : int {
  Handle = 0,
  DataType = 1,
  Boolean = 2,
  Int64 = 3,
  Float = 4,
  Double = 5,
  Pointer = 6,
  ConvolutionMode = 7,
  HeuristicsMode = 8,
  KnobType = 9,
  NanMode = 10,
  NumericalNote = 11,
  PointwiseMode = 14,
  Descriptor = 15,
  ReductionOperator = 18,
  BehaviourNote = 19,
  Reordering = 20,
  Int32 = 23,
  Char = 24,
  NormMode = 27,
  NormPhase = 28,
  Distribution = 29,
  ReshapeMode = 31,
  Retention = 33,
};

/// Numbered as cudnnBackendAttributeName_t.
enum class Attribute : int {
#define MARGAY_ATTRIBUTE(kind, name, number, type) kind##name = (number),
#include "libraries/cudnn/graph/attributes.inc"
#undef MARGAY_ATTRIBUTE
};

/// Rejects a number that is no kind, and refuses a kind that is not listed above.
void checkKind(Kind kind);
/// Rejects an attribute of another kind or type, and refuses one that is not listed.
void checkAttribute(Kind kind, Attribute attribute, ValueType type);
/// For messages.
const char* nameOf(Attribute attribute);
/// The bytes of each element, as the program passes it.
size_t widthOf(ValueType type);

}  // namespace margay::libraries::cudnn::graph
