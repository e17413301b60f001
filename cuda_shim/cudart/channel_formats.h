// Between the runtime API's names for texel formats and the emulator's. Each throws Error for a
// format that does not exist or is not supported.
#pragma once

#include "cuda_shim/common/texture/abi.h"
#include "emulator/texture/format.h"

namespace margay::cudart {

texture::Format formatOf(const ChannelFormatDesc& channels);
texture::Format formatOf(ViewFormat format);
/// For a format that formatOf gave.
ChannelFormatDesc channelsOf(texture::Format format);

}  // namespace margay::cudart
