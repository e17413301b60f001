#include "cuda_shim/common/texture/formats.h"

#include "runtime/base/status.h"

namespace margay::shim {
namespace {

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

}  // namespace

texture::Format formatOf(ViewFormat format) {
  runtime::require(format >= ViewFormat::UnsignedChar1 &&
                   format <= ViewFormat::UnsignedBlockCompressed7);
  if (format > ViewFormat::Float4) runtime::refuse("a block-compressed resource view");
  return listed(kViewFormats,
                static_cast<int>(format) - static_cast<int>(ViewFormat::UnsignedChar1));
}

texture::Format normalisedFormat(int index) { return listed(kNormalisedKinds, index); }

int indexOfNormalised(texture::Format format) {
  const u32 three = (format.encoding == Encoding::Snorm ? 2 : 0) + format.bits / 16;
  return static_cast<int>(3 * three + format.channels / 2);
}

}  // namespace margay::shim
