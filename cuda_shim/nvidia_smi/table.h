// The summary that nvidia-smi prints by default, in the columns that scripts expect.
#pragma once

#include "cuda_shim/nvidia_smi/fields.h"

namespace margay::shim::smi {

void printTable(std::span<const Gpu> gpus);

}  // namespace margay::shim::smi
