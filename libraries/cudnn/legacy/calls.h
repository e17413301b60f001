// The calls that each do one fixed operation, which NVIDIA names the legacy API.
#pragma once

#include "libraries/common/calls.h"

namespace margay::libraries::cudnn::legacy {

void addTensorCalls(Calls& calls);
void addTensorOperationCalls(Calls& calls);
void addActivationCalls(Calls& calls);
void addSoftmaxCalls(Calls& calls);
void addPoolingCalls(Calls& calls);
void addLrnCalls(Calls& calls);
void addBatchNormCalls(Calls& calls);
void addConvolutionCalls(Calls& calls);
void addSamplerCalls(Calls& calls);
void addDropoutCalls(Calls& calls);
void addCtcCalls(Calls& calls);
void addRnnDescriptorCalls(Calls& calls);
void addRnnCalls(Calls& calls);

inline void addCalls(Calls& calls) {
  addTensorCalls(calls);
  addTensorOperationCalls(calls);
  addActivationCalls(calls);
  addSoftmaxCalls(calls);
  addPoolingCalls(calls);
  addLrnCalls(calls);
  addBatchNormCalls(calls);
  addConvolutionCalls(calls);
  addSamplerCalls(calls);
  addDropoutCalls(calls);
  addCtcCalls(calls);
  addRnnDescriptorCalls(calls);
  addRnnCalls(calls);
}

}  // namespace margay::libraries::cudnn::legacy
