#include "cuda_shim/cudart/channel_formats.h"

namespace margay::shim::cudart {
namespace {

using runtime::require;
using runtime::Status;
using texture::Encoding;

ChannelKind kindOf(texture::Format format) {
  switch (format.encoding) {
    case Encoding::Signed: return ChannelKind::Signed;
    case Encoding::Unsigned: return ChannelKind::Unsigned;
    case Encoding::Float: return ChannelKind::Float;
    default:
      return ChannelKind{static_cast<int>(ChannelKind::UnsignedNormalized8X1) +
                         indexOfNormalised(format)};
  }
}

/// The format that a description stands for, if it is a valid one.
texture::Format candidateFor(const ChannelFormatDesc& channels) {
  using enum ChannelKind;
  const ChannelKind kind = channels.f;
  if (kind == Nv12 || (kind > SignedNormalized16X4 && kind <= UnsignedNormalized1010102))
    runtime::refuse("a block-compressed, planar or 10-bit channel format");
  if (kind >= UnsignedNormalized8X1 && kind <= SignedNormalized16X4)
    return normalisedFormat(static_cast<int>(kind) - static_cast<int>(UnsignedNormalized8X1));
  const Encoding encoding = kind == Float    ? Encoding::Float
                            : kind == Signed ? Encoding::Signed
                                             : Encoding::Unsigned;
  const u32 bits = channels.x == 32 ? 32 : channels.x == 16 || kind == Float ? 16 : 8;
  return {encoding, bits, channels.w != 0 ? 4U : channels.y != 0 ? 2U : 1U};
}

}  // namespace

texture::Format formatOf(const ChannelFormatDesc& channels) {
  const texture::Format format = candidateFor(channels);
  require(channelsOf(format) == channels, Status::InvalidChannelDescriptor);
  return format;
}

ChannelFormatDesc channelsOf(texture::Format format) {
  const auto bits = [&](u32 channel) {
    return channel < format.channels ? static_cast<int>(format.bits) : 0;
  };
  return {bits(0), bits(1), bits(2), bits(3), kindOf(format)};
}

}  // namespace margay::shim::cudart
