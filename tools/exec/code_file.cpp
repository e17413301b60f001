#include "tools/exec/code_file.h"

#include <fmt/format.h>

#include "emulator/base/symbol_name.h"
#include "emulator/base/text.h"
#include "emulator/binary/fatbin.h"
#include "emulator/binary/input_file.h"
#include "emulator/sass/listing/instruction_text.h"
#include "emulator/sass/listing/load.h"
#include "tools/process/failure.h"

namespace margay::tools::exec {
namespace {

using sass::Listing;

constexpr u64 kMaxFileBytes = u64{1} << 30;
constexpr size_t kMostNamesShown = 20;
constexpr std::string_view kFragmentName = "listing";

/// cuobjdump can print PTX beside a listing, under the same headings.
bool isPtx(std::string_view text) {
  const auto holds = [&](std::string_view part) { return text.find(part) != text.npos; };
  return (holds(".version") || holds(".entry")) && !holds("code for sm_") &&
         !holds(".headerflags") && !holds(".elftype");
}

/// A 32-bit cubin, or PTX that does not ask for 64-bit addresses.
bool hasShortPointers(std::string_view bytes) {
  if (isBinary(bytes)) return bytes.starts_with("\177ELF\001");
  const size_t directive = bytes.find(".address_size");
  if (directive == std::string_view::npos) return true;
  bytes.remove_prefix(directive);
  return take(bytes, ".address_size") && !bytes.starts_with("64");
}

std::string chooseKernel(const std::vector<std::string>& kernels, const Request& request) {
  if (kernels.empty()) failUsage(request.file + " has no kernel");
  const std::vector<std::string> fitting =
      request.kernel ? kernelsNamed(*request.kernel, kernels) : kernels;
  if (fitting.size() == 1) return fitting.front();
  std::string message =
      fitting.empty() ? fmt::format("{} has no kernel {}", request.file, quote(*request.kernel))
                      : fmt::format("{} has {} kernels", request.file, fitting.size());
  message += "\n  Pass --kernel with one of:";
  const std::vector<std::string>& shown = fitting.empty() ? kernels : fitting;
  for (size_t index = 0; index < std::min(shown.size(), kMostNamesShown); ++index)
    message += "\n    " + shown[index];
  failUsage(shown.size() > kMostNamesShown ? message + "\n    ..." : message);
}

std::string nameOf(const Listing::Function& function) {
  return std::string(function.name.empty() ? kFragmentName : function.name);
}

/// A dump of a fatbin has each function once for every architecture.
const Listing::Function& chooseFunction(const Listing& listing, const Request& request) {
  std::vector<std::string> names;
  for (const Listing::Function& function : listing.functions()) names.push_back(nameOf(function));
  std::ranges::sort(names);
  names.erase(std::unique(names.begin(), names.end()), names.end());
  const std::string name = chooseKernel(names, request);
  std::vector<const Listing::Function*> copies;
  std::vector<std::string> choices;
  for (const Listing::Function& function : listing.functions()) {
    if (nameOf(function) != name) continue;
    if (request.architecture && function.architecture == request.architecture) return function;
    if (copies.empty() || copies.back()->architecture != function.architecture) {
      copies.push_back(&function);
      if (function.architecture) choices.push_back(fmt::format("sm_{}", *function.architecture));
    }
  }
  if (copies.size() == 1) return *copies.front();
  failUsage(fmt::format("{} has {} for several architectures\n  Pass --arch with one of: {}",
                        request.file, name, fmt::join(choices, ", ")));
}

void setConstant(const RegisterSetting& setting, sass::ListedFunction& function) {
  const sass::Operand place = sass::parseOperand(setting.name);
  if (place.kind != sass::OperandKind::Constant || place.number == 0 || place.base ||
      place.uniform || place.value % 4 != 0 || place.value < 0 || place.value > 0xffff) {
    failUsage(
        fmt::format("--reg {}: a constant is a word of a bank other than 0, such as c[0x2][0x8]\n"
                    "  Bank 0 holds the parameters, which --arg gives",
                    quote(setting.name)));
  }
  function.banks[place.number][static_cast<u32>(place.value)] =
      static_cast<u32>(parseRegisterValue(setting.value, ir::RegClass::B32));
}

}  // namespace

CodeFile::CodeFile(const Request& request, const runtime::Options& options) try
    : bytes_(readInputFile(request.file, kMaxFileBytes)) {
  if (!isBinary(bytes_)) {
    bytes_ = sass::cleanText(bytes_);
    if (!isPtx(bytes_)) {
      openListing(request);
      return;
    }
  }
  if (!request.constants.empty()) failUsage("--reg can set the constants of a listing only");
  runtime::LoadOptions load = runtime::LoadOptions::of(options);
  // Whoever names a file of code, and no device, means that code.
  if (!options.explicitArchitecture) load.foreign = runtime::ForeignCode::Accept;
  binary_ = std::make_unique<runtime::Binary>(std::as_bytes(std::span(bytes_)), request.file, load);
  pointerBytes_ = hasShortPointers(bytes_) ? 4 : 8;
  kernel_ = chooseKernel(binary_->module().kernels(), request);
} catch (const CodeError& error) {
  failUsage(fmt::format("{}: {}", request.file, error.what()));
}

CodeFile::~CodeFile() = default;

void CodeFile::openListing(const Request& request) {
  listing_ = std::make_unique<Listing>(std::exchange(bytes_, {}));
  const Listing::Function& chosen = chooseFunction(*listing_, request);
  sass::ListedFunction function = listing_->read(chosen, request.architecture);
  for (const RegisterSetting& setting : request.constants) setConstant(setting, function);
  kernel_ = nameOf(chosen);
  sass::ListedKernel kernel{kernel_, request.file};
  pointerBytes_ = sass::pointerBytesOf(function);
  for (const Argument& argument : request.arguments) {
    kernel.parameterSizes.push_back(argument.isBuffer ? pointerBytes_
                                                      : static_cast<u32>(argument.bytes.size()));
  }
  listed_ = sass::load(function, std::move(kernel));
  for (const std::string& note : function.notes)
    runtime::report(fmt::format("{}: {}", request.file, note));
}

}  // namespace margay::tools::exec
