// The activation functions, which convolutions and batch normalisation can end in too.
#pragma once

#include "libraries/cudnn/core/pointwise.h"
#include "libraries/cudnn/legacy/arguments.h"

namespace margay::libraries::cudnn::legacy {

struct Activation {
  /// Numbered as cudnnActivationMode_t.
  enum class Mode : int { Sigmoid, Relu, Tanh, ClippedRelu, Elu, Identity, Swish };

  Pointwise forward() const;

  Mode mode = Mode::Identity;
  NanMode nanMode{};
  /// The ceiling of ClippedRelu, and the alpha of Elu.
  double coefficient = 0;
  double swishBeta = 1;
};

struct ActivationDescriptor : Object {
  Activation activation;
};

}  // namespace margay::libraries::cudnn::legacy
