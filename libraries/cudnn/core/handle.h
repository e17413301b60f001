// cuDNN's handle.
#pragma once

#include "libraries/common/jobs.h"
#include "libraries/cudnn/core/status.h"

namespace margay::libraries::cudnn {

struct Handle : Object {
  Stream stream{};
};

}  // namespace margay::libraries::cudnn
