// The lists of texel formats that both APIs have in the same order.
#pragma once

#include "cuda_shim/common/texture/abi.h"
#include "emulator/texture/format.h"

namespace margay::shim {

/// Throws Error for a format that does not exist or is not supported.
texture::Format formatOf(ViewFormat format);

/// The twelve normalised formats: 1, 2 and 4 channels of 8 bits, then of 16, and all again signed.
texture::Format normalisedFormat(int index);
int indexOfNormalised(texture::Format format);

}  // namespace margay::shim
