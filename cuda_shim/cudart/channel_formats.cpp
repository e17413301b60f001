#include "cuda_shim/cudart/channel_formats.h"

namespace margay::cudart {
namespace {

using runtime::require;
using runtime::Status;
using texture::Encoding;

/// Both lists of formats come in threes, of 1, 2 and 4 channels.
constexpr texture::Format kNormalisedKinds[] = {
    {Encoding::Unorm, 8}, {Encoding::Unorm, 16}, {Encoding::Snorm, 8}, {Encoding::Snorm, 16}};
constexpr texture::Format kViewFormats[] = {{Encoding::Unsigned, 8},  {Encoding::Signed, 8},
                                            {Encoding::Unsigned, 16}, {Encoding::Signed, 16},
                                            {Encoding::Unsigned, 32}, {Encoding::Signed, 32},
                                            {Encoding::Float, 16},    {Encoding::Float, 32}};

texture::Format listed(const texture::Format* list, int index) {
  texture::Format format = list[index / 3];
  format.channels = 1U << (index % 3);
  return format;
}

ChannelKind kindOf(texture::Format format) {
  switch (format.encoding) {
    case Encoding::Signed: return ChannelKind::Signed;
    case Encoding::Unsigned: return ChannelKind::Unsigned;
    case Encoding::Float: return ChannelKind::Float;
    default: {
      const u32 three = (format.encoding == Encoding::Snorm ? 2 : 0) + format.bits / 16;
      return ChannelKind{static_cast<int>(ChannelKind::UnsignedNormalized8X1) +
                         static_cast<int>(3 * three + format.channels / 2)};
    }
  }
}

/// The format that a description stands for, if it is a valid one.
texture::Format candidateFor(const ChannelFormatDesc& channels) {
  using enum ChannelKind;
  const ChannelKind kind = channels.f;
  if (kind == Nv12 || (kind > SignedNormalized16X4 && kind <= UnsignedNormalized1010102))
    runtime::refuse("a block-compressed, planar or 10-bit channel format");
  if (kind >= UnsignedNormalized8X1 && kind <= SignedNormalized16X4)
    return listed(kNormalisedKinds,
                  static_cast<int>(kind) - static_cast<int>(UnsignedNormalized8X1));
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

texture::Format formatOf(ViewFormat format) {
  require(format >= ViewFormat::UnsignedChar1 && format <= ViewFormat::UnsignedBlockCompressed7);
  if (format > ViewFormat::Float4) runtime::refuse("a block-compressed resource view");
  return listed(kViewFormats,
                static_cast<int>(format) - static_cast<int>(ViewFormat::UnsignedChar1));
}

ChannelFormatDesc channelsOf(texture::Format format) {
  const auto bits = [&](u32 channel) {
    return channel < format.channels ? static_cast<int>(format.bits) : 0;
  };
  return {bits(0), bits(1), bits(2), bits(3), kindOf(format)};
}

}  // namespace margay::cudart
