#include "runtime/code/device_link.h"

#include <algorithm>

#include "emulator/ptx/link.h"
#include "emulator/ptx/parse/target.h"
#include "runtime/code/image_choice.h"

namespace margay::runtime {
namespace {

/// The emulator answers the calls of libcudadevrt, so a link of its PTX alone leaves nothing.
bool isDeviceRuntime(const CodeImages& part) {
  const ImageChoice any = part.choose({.isa = IsaChoice::Ptx});
  if (!any.isPtx()) return false;
  const ptx::LinkInput input{{"", fatbin::unpack(*any.image)}};
  return ptx::link({&input, 1}).text.empty();
}

bool deviceTakesAll(LinkParts parts, const LoadOptions& options) {
  return !parts.empty() && std::ranges::all_of(parts, [&](const auto bytes) {
    return CodeImages(bytes, "").choose(options).refusal == Status::Success;
  });
}

}  // namespace

std::string linkPtxOf(LinkParts parts, const std::string& name, const LoadOptions& options) {
  if (options.isa == IsaChoice::Sass) return "";
  std::vector<ptx::LinkInput> inputs;
  for (const std::span<const std::byte> bytes : parts) {
    const CodeImages part(bytes, name);
    const ImageChoice choice = part.choose(options);
    if ((!choice.isPtx() || choice.refusal != Status::Success) && isDeviceRuntime(part)) continue;
    if (choice.image != nullptr && !choice.isPtx()) return "";
    // As on a GPU, a part with no image to run is left out.
    if (choice.image == nullptr &&
        (choice.refusal == Status::Success || choice.refusal == Status::NoKernelImageForDevice)) {
      continue;
    }
    part.admit(choice, options);
    inputs.push_back({{name, fatbin::unpack(*choice.image)}});
  }
  return ptx::link(inputs).text;
}

std::shared_ptr<Binary> readDeviceLink(std::span<const std::byte> whole, LinkParts parts,
                                       const std::string& name, LoadOptions options) try {
  const CodeImages images(whole, name);
  if (images.holds(fatbin::Image::Kind::Ptx)) return std::make_shared<Binary>(whole, name, options);
  if (std::string text = linkPtxOf(parts, name, options); !text.empty()) {
    const CodeTarget target = ptx::readHeader({name, text});
    return Binary::owning(std::move(text), name,
                          images.cubinMadeFrom(target, options.architecture));
  }
  if (options.isa == IsaChoice::Sass && deviceTakesAll(parts, options))
    options.foreign = ForeignCode::Accept;
  images.admit(images.choose(options), options);
  return std::make_shared<Binary>(whole, name, options);
} catch (const Error& error) {
  // A GPU's driver links the parts that it can use, and then finds no such kernel.
  const bool leftEmpty = error.status() == Status::NoKernelImageForDevice &&
                         options.isa == IsaChoice::Auto && !parts.empty();
  return std::make_shared<Binary>(leftEmpty ? Status::SymbolNotFound : error.status(), name);
}

}  // namespace margay::runtime
