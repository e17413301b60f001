#include "runtime/code/image_choice.h"

#include <fmt/format.h>

#include <algorithm>
#include <mutex>
#include <set>
#include <tuple>

#include "emulator/binary/cubin_info.h"
#include "emulator/ptx/parse/target.h"
#include "emulator/sass/translate/families.h"

namespace margay::runtime {
namespace {

using fatbin::Image;
using Kind = Image::Kind;

bool suits(const Image& image, u32 device) {
  return image.kind == Kind::Ptx ? image.target.ptxRunsOn(device)
                                 : image.target.cubinRunsOn(device);
}

bool isReadable(const Image& image) {
  return image.kind == Kind::Ptx ? image.ptxVersion <= ptx::kNewestVersion
                                 : sass::findFamily(image.target.architecture) != nullptr;
}

/// Lower is better. Of those that suit the device, the newest is, and then the most specific. Of
/// the others, the nearest is, and then the older.
auto rank(const Image& image, u32 device) {
  const u32 number = image.target.architecture;
  return std::tuple(!suits(image, device), !suits(image, device) && !isReadable(image),
                    std::max(number, device) - std::min(number, device), number,
                    -static_cast<int>(image.target.features));
}

Image describeLone(std::span<const std::byte> bytes) {
  if (elf::hasMagic(bytes)) {
    return {.kind = Kind::Cubin, .target = cubin::targetOf(cubin::read(bytes)), .payload = bytes};
  }
  std::string_view text(reinterpret_cast<const char*>(bytes.data()), bytes.size());
  text = text.substr(0, text.find('\0'));
  if (text.find(".version") == std::string_view::npos)
    throw CodeError(CodeError::Kind::BadImage, "it is not PTX, a cubin or a fatbin");
  ptx::Target header;
  try {
    header = ptx::readHeader({"", std::string(text)});
  } catch (const CodeError&) {
    header = {};  // It then suits any device, and loading it reports the mistake.
  }
  return {.kind = Kind::Ptx,
          .target = {header.architecture, header.features},
          .ptxVersion = header.version,
          .payload = bytes.first(text.size())};
}

std::string describe(const Image& image) {
  if (image.kind == Kind::Cubin) return "machine code for " + image.target.name();
  return fmt::format("PTX {}.{} for {}", image.ptxVersion / 10, image.ptxVersion % 10,
                     image.target.name());
}

/// A program has a fatbin for each of its source files, and they are mostly alike.
bool isFirstOfItsKind(const Image& image) {
  static constinit std::mutex mutex;
  static auto& seen = *new std::set<std::pair<Kind, CodeTarget>>;
  const std::lock_guard lock(mutex);
  return seen.emplace(image.kind, image.target).second;
}

}  // namespace

CodeImages::CodeImages(std::span<const std::byte> bytes, std::string name)
    : name_(std::move(name)), lone_(!fatbin::hasMagic(bytes)) {
  images_ = lone_ ? std::vector{describeLone(bytes)} : fatbin::read(bytes);
  std::erase_if(images_, [](const Image& image) { return image.kind == Kind::Other; });
}

bool CodeImages::holds(Kind kind) const {
  return std::ranges::find(images_, kind, &Image::kind) != images_.end();
}

const Image* CodeImages::best(Kind kind, u32 device) const {
  const Image* found = nullptr;
  for (const Image& image : images_) {
    if (image.kind == kind && (found == nullptr || rank(image, device) < rank(*found, device)))
      found = &image;
  }
  return found;
}

ImageChoice CodeImages::chooseAsDriver(const LoadOptions& options) const {
  const u32 device = options.architecture;
  const Image* cubin = options.forcePtx && !lone_ ? nullptr : best(Kind::Cubin, device);
  if (cubin != nullptr && suits(*cubin, device)) return {cubin};
  const Image* text = best(Kind::Ptx, device);
  if (text == nullptr || (!lone_ && !suits(*text, device)))
    return {.refusal = Status::NoKernelImageForDevice};
  if (options.disablePtx) return {.refusal = Status::JitCompilationDisabled};
  // It does not then look for older PTX.
  if (text->ptxVersion > ptx::kDriverVersion) return {.refusal = Status::UnsupportedPtxVersion};
  return suits(*text, device) ? ImageChoice{text} : ImageChoice{.refusal = Status::InvalidPtx};
}

const Image* CodeImages::sourceOf(const Image& cubin, u32 virtualArchitecture) const {
  const Image* source = nullptr;
  for (const Image& image : images_) {
    if (image.kind != Kind::Ptx || image.target.architecture != virtualArchitecture) continue;
    if (image.target.features == cubin.target.features) {
      if (isReadable(image)) source = &image;
    } else if (image.target.features > cubin.target.features) {
      return nullptr;  // The cubin may have been made from either.
    }
  }
  return source;
}

std::shared_ptr<const sass::Resources> CodeImages::cubinMadeFrom(CodeTarget ptx, u32 device) const {
  std::vector<const Image*> candidates;
  for (const Image& image : images_) {
    if (image.kind == Kind::Cubin && image.target.features == ptx.features &&
        image.target.architecture >= ptx.architecture) {
      candidates.push_back(&image);
    }
  }
  std::ranges::sort(candidates, {}, [&](const Image* image) { return rank(*image, device); });
  for (const Image* image : candidates) {
    try {
      auto cubin = std::make_shared<const sass::Resources>(fatbin::unpack(*image));
      if (cubin->cubin().virtualArchitecture == ptx.architecture) return cubin;
    } catch (const CodeError&) {
      continue;  // A GPU that runs the PTX does not look at this cubin.
    }
  }
  return nullptr;
}

ImageChoice CodeImages::choose(const LoadOptions& options) const {
  const u32 device = options.architecture;
  const IsaChoice isa = lone_ ? IsaChoice::Auto : options.isa;
  ImageChoice choice = chooseAsDriver(options);
  if (choice.refusal == Status::JitCompilationDisabled) return choice;
  if (choice.refusal != Status::Success && options.foreign == ForeignCode::Refuse) return choice;

  if (isa == IsaChoice::Sass) return {best(Kind::Cubin, device), choice.refusal};
  if (choice.image != nullptr && !choice.isPtx() && holds(Kind::Ptx)) {
    auto cubin = std::make_shared<const sass::Resources>(fatbin::unpack(*choice.image));
    if (const Image* source = sourceOf(*choice.image, cubin->cubin().virtualArchitecture))
      return {source, Status::Success, std::move(cubin), true};
  }
  if (isa == IsaChoice::Ptx || (choice.image == nullptr && options.forcePtx && !lone_)) {
    choice.image = best(Kind::Ptx, device);
  } else if (choice.image == nullptr) {
    const Image *cubin = best(Kind::Cubin, device), *text = best(Kind::Ptx, device);
    const bool ptxIsBetter = text != nullptr && (cubin == nullptr || !isReadable(*cubin) ||
                                                 (suits(*text, device) && isReadable(*text)));
    choice.image = ptxIsBetter ? text : cubin;
  }
  if (!choice.isPtx()) return choice;
  if (!isReadable(*choice.image)) return {.refusal = Status::UnsupportedPtxVersion};
  choice.cubin = cubinMadeFrom(choice.image->target, device);
  return choice;
}

std::string CodeImages::explain(Status refusal, const LoadOptions& options) const {
  const std::string device = CodeTarget{options.architecture}.name();
  const std::string rebuild = "\n  To have both, rebuild it with nvcc -arch=" + device;
  if (images_.empty()) return "holds neither PTX nor machine code (SASS)" + rebuild;
  if (refusal == Status::JitCompilationDisabled)
    return fmt::format("has only PTX for {}, which CUDA_DISABLE_PTX_JIT rules out", device);
  if (!lone_ && options.isa == IsaChoice::Sass && !holds(Kind::Cubin))
    return "holds no machine code (SASS), which --isa sass asks for" + rebuild;
  if (!lone_ && !holds(Kind::Ptx) && (options.isa == IsaChoice::Ptx || options.forcePtx)) {
    return fmt::format("holds no PTX, which {} asks for{}",
                       options.forcePtx ? "CUDA_FORCE_PTX_JIT" : "--isa ptx", rebuild);
  }
  std::set<std::string> held;
  for (const Image& image : images_) held.insert(describe(image));
  const bool tooNew = refusal == Status::UnsupportedPtxVersion;
  return fmt::format(
      "has no code that {} can run{}: it holds {}\n  Rebuild it with {}nvcc -arch={}{}", device,
      tooNew ? " with the driver of CUDA 13.0" : "", fmt::join(held, ", "),
      tooNew ? "that CUDA, or with " : "", device,
      options.foreign == ForeignCode::Refuse ? ", or leave out --arch" : "");
}

void CodeImages::admit(const ImageChoice& choice, const LoadOptions& options) const {
  if (choice.image == nullptr) {
    report(fmt::format("{} {}", name_, explain(choice.refusal, options)));
    throw Error(choice.refusal != Status::Success ? choice.refusal
                                                  : Status::NoKernelImageForDevice);
  }
  if (choice.refusal != Status::Success && options.foreign == ForeignCode::Announce &&
      isFirstOfItsKind(*choice.image)) {
    report(fmt::format("{} has no code that an sm_{} GPU would take: running its {}", name_,
                       options.architecture, describe(*choice.image)));
  }
}

}  // namespace margay::runtime
