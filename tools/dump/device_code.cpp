#include "tools/dump/device_code.h"

#include "emulator/binary/cubin.h"
#include "emulator/binary/host_file.h"
#include "emulator/binary/input_file.h"
#include "emulator/ptx/load.h"
#include "runtime/code/image_choice.h"

namespace margay::tools::dump {
namespace {

using runtime::IsaChoice;
using Bytes = std::span<const std::byte>;

/// The image of a file that is no container.
std::optional<Image> findLoneImage(std::string_view file) {
  const Bytes bytes = std::as_bytes(std::span(file));
  const auto copy = [file] { return std::string(file); };
  if (cubin::isCubin(bytes)) return Image{Isa::Sass, cubin::read(bytes).architecture, copy};
  if (isBinary(file)) return std::nullopt;
  if (file.find(".version") == std::string_view::npos) {
    throw CodeError(CodeError::Kind::BadImage,
                    "it is not an executable, a library, a fatbin, a cubin or PTX");
  }
  return Image{Isa::Ptx, ptx::load(copy(), "the PTX")->format().architecture, copy};
}

Image describe(const fatbin::Image& image) {
  return {image.kind == fatbin::Image::Kind::Ptx ? Isa::Ptx : Isa::Sass, image.target.architecture,
          [image] { return fatbin::unpack(image); }};
}

/// `pick` adds what it wants of one fatbin's images.
template <class Pick>
std::vector<Image> gather(std::string_view file, IsaChoice isa, Pick pick) {
  const auto unwanted = [&](const Image& image) {
    return isa == (image.isa == Isa::Ptx ? IsaChoice::Sass : IsaChoice::Ptx);
  };
  std::vector<Image> images;
  if (const std::optional<Image> lone = findLoneImage(file)) {
    images.push_back(*lone);
  } else {
    const Fatbins fatbins = findFatbins(std::as_bytes(std::span(file)));
    for (const Bytes container : fatbins.own) pick(container, images);
    if (isa == IsaChoice::Ptx) {
      for (const Bytes container : fatbins.linkInputs) pick(container, images);
    }
  }
  std::erase_if(images, unwanted);
  return images;
}

}  // namespace

std::vector<Image> findImages(std::string_view file, const Filter& filter) {
  std::vector<Image> images = gather(file, filter.isa, [](Bytes container, auto& into) {
    for (const fatbin::Image& entry : fatbin::read(container)) {
      if (entry.kind != fatbin::Image::Kind::Other) into.push_back(describe(entry));
    }
  });
  std::erase_if(images, [&](const Image& image) {
    return image.architecture != filter.architecture.value_or(image.architecture);
  });
  return images;
}

std::vector<Image> findChosenImages(std::string_view file, const Filter& filter) {
  return findChosenImages(
      file, runtime::LoadOptions{filter.architecture.value_or(runtime::Options{}.architecture),
                                 filter.isa});
}

std::vector<Image> findChosenImages(std::string_view file, const runtime::LoadOptions& options) {
  return gather(file, options.isa, [&](Bytes container, auto& into) {
    const runtime::CodeImages images(container, "");
    if (const fatbin::Image* entry = images.choose(options).image) into.push_back(describe(*entry));
  });
}

}  // namespace margay::tools::dump
