// Between the runtime API's descriptions of channels and the emulator's formats.
#pragma once

#include "cuda_shim/common/texture/formats.h"
#include "cuda_shim/cudart/abi.h"

namespace margay::shim::cudart {

/// Throws Error for a format that does not exist or is not supported.
texture::Format formatOf(const ChannelFormatDesc& channels);
/// For a format that formatOf gave.
ChannelFormatDesc channelsOf(texture::Format format);

}  // namespace margay::shim::cudart
