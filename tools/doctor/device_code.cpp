#include <fmt/format.h>

#include "emulator/binary/host_file.h"
#include "emulator/ptx/load.h"
#include "runtime/code/device_link.h"
#include "runtime/host/resources.h"
#include "tools/doctor/examinations.h"
#include "tools/dump/device_code.h"
#include "tools/text/printable.h"

namespace margay::tools::doctor {
namespace {

using dump::Image;
using runtime::IsaChoice;

std::string describe(const std::vector<Image>& images) {
  std::map<std::pair<Isa, u32>, size_t> counts;
  for (const Image& image : images) ++counts[{image.isa, image.architecture}];
  std::vector<std::string> parts;
  for (const auto& [kind, count] : counts) {
    parts.push_back(fmt::format("{} for sm_{}{}", isaName(kind.first), kind.second,
                                count > 1 ? fmt::format(" ({} modules)", count) : ""));
  }
  return fmt::format("{}", fmt::join(parts, ", "));
}

/// After a device link only machine code is left, and the runtime links the inputs' PTX itself.
std::optional<Image> linkedPtx(std::string_view file, runtime::LoadOptions options) {
  if (!file.starts_with("\177ELF")) return std::nullopt;
  if (options.foreign == runtime::ForeignCode::Announce)
    options.foreign = runtime::ForeignCode::Accept;
  std::string text;
  try {
    text = runtime::linkPtxOf(findFatbins(std::as_bytes(std::span(file))).linkInputs, "the PTX",
                              options);
  } catch (const runtime::Error&) {
    return std::nullopt;
  }
  if (text.empty()) return std::nullopt;
  const u32 architecture = ptx::load(text, "the PTX")->format().architecture;
  return Image{Isa::Ptx, architecture, [text = std::move(text)] { return text; }};
}

std::vector<Image> chooseImages(std::string_view file, runtime::LoadOptions options) {
  const std::optional<Image> linked = linkedPtx(file, options);
  if (!linked) return dump::findChosenImages(file, options);
  // Files that were not compiled for the device link keep their own PTX.
  options.isa = IsaChoice::Auto;
  std::vector<Image> images = dump::findChosenImages(file, options);
  std::erase_if(images, [](const Image& image) { return image.isa == Isa::Sass; });
  images.push_back(*linked);
  return images;
}

std::string onOneLine(std::string text) {
  for (size_t at = text.find('\n'); at != std::string::npos; at = text.find('\n', at))
    text.replace(at, text.find_first_not_of(" \n", at) - at, ": ");
  return text;
}

void examineImages(std::string_view file, const runtime::Options& options, Depth depth,
                   Findings& findings) {
  const std::vector<Image> all = dump::findImages(file, {});
  if (all.empty()) return;
  findings.fact("images:", describe(all));
  const std::vector<Image> chosen = chooseImages(file, runtime::LoadOptions::of(options));
  if (chosen.empty() && options.isa == IsaChoice::Auto) {
    return findings.problem(fmt::format("sm_{} can run none of its images", options.architecture),
                            fmt::format("Rebuild it with nvcc -arch=sm_{}, or leave out --arch.",
                                        options.architecture));
  }
  if (chosen.empty()) {
    return findings.problem("none of its images is of the kind that --isa asks for",
                            "To have both kinds, rebuild it with nvcc -arch=sm_90.");
  }
  const KernelSupport support =
      findSupport(chosen, depth, options.threads != 0 ? options.threads : runtime::availableCpus());
  for (const std::string& why : support.moduleFailures)
    findings.problem("a module cannot be loaded: " + onOneLine(why));
  findings.fact("runs:", fmt::format("{}; {} of {} kernel(s) can run", describe(chosen),
                                     support.kernels.size() - support.failures.size(),
                                     support.kernels.size()));
  if (support.skippedSome) {
    findings.fact("",
                  "Kernels that only repeat the instructions of others were taken to run. To lower "
                  "each, give margay doctor this file.");
  }
  for (const auto& [name, why] : support.failures) {
    findings.problem(fmt::format("{} cannot run", displayName(name)), onOneLine(why));
  }
}

}  // namespace

void examineDeviceCode(std::string_view file, const runtime::Options& options, Depth depth,
                       Findings& findings) {
  try {
    examineImages(file, options, depth, findings);
  } catch (const CodeError& error) {
    findings.problem("its device code cannot be read: " + onOneLine(error.what()));
  }
}

}  // namespace margay::tools::doctor
