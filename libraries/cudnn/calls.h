// The entry points of cuDNN.
#pragma once

#include "libraries/cudnn/core/status.h"

namespace margay::libraries::cudnn {

void addCalls(Calls& calls);

}  // namespace margay::libraries::cudnn
