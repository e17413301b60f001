#include "runtime/code/binary.h"

#include <fmt/core.h>

#include <cstring>

#include "emulator/binary/elf.h"
#include "emulator/ptx/load.h"
#include "emulator/sass/load.h"
#include "emulator/storage/archive.h"
#include "runtime/code/image_choice.h"

namespace margay::runtime {
namespace {

constexpr size_t kMagicBytes = 4;

}  // namespace

std::shared_ptr<Binary> Binary::owning(std::string ptx, std::string name,
                                       std::shared_ptr<const sass::Resources> cubin) {
  const auto bytes = std::make_shared<const std::string>(std::move(ptx));
  return {new Binary(std::as_bytes(std::span(*bytes)), std::move(name), {}, std::move(cubin)),
          [bytes](const Binary* binary) { delete binary; }};
}

std::span<const std::byte> Binary::measure(const void* image) {
  const auto* bytes = static_cast<const std::byte*>(image);
  const auto* text = static_cast<const char*>(image);
  // No magic number holds a zero, so a shorter text is never read past its end.
  const std::span start(bytes, strnlen(text, kMagicBytes));
  if (elf::hasMagic(start)) return {bytes, elf::declaredSize(bytes)};
  if (!fatbin::hasMagic(start)) return {bytes, std::strlen(text)};
  return {bytes, fatbin::declaredSize({bytes, fatbin::kHeaderBytes})};
}

const Module& Binary::module() {
  const std::lock_guard lock(mutex_);
  if (!module_ && failure_ == Status::Success) {
    try {
      module_ = read();
    } catch (const CodeError& error) {
      failure_ = report(error, fmt::format("the device code of {}", name_));
    } catch (const Error& error) {
      failure_ = error.status();
    }
  }
  require(module_ != nullptr, failure_);
  return *module_;
}

const std::set<std::string_view>& Binary::kernelNames() {
  const std::vector<std::string>& names = module().kernels();
  const std::lock_guard lock(mutex_);
  if (kernelNames_.empty()) kernelNames_.insert(names.begin(), names.end());
  return kernelNames_;
}

SharedSettings& Binary::settingsOf(const std::string& kernel, u32 device) {
  const std::lock_guard lock(mutex_);
  return settings_[{kernel, device}];
}

void Binary::checkCompilerTarget(CodeTarget ptx) const {
  if (!options_.compileFor) return;
  const CodeTarget wanted = *options_.compileFor;
  if (!ptx.ptxRunsOn(wanted.architecture)) {
    throw CodeError(
        CodeError::Kind::BadPtx,
        fmt::format("its PTX is for {}, and CU_JIT_TARGET asks for {}", ptx.name(), wanted.name()));
  }
  if (options_.foreign == ForeignCode::Refuse && !wanted.cubinRunsOn(options_.architecture)) {
    report(fmt::format("CU_JIT_TARGET asks for {}, which sm_{} cannot run", wanted.name(),
                       options_.architecture));
    throw Error(Status::InvalidSource);
  }
}

std::unique_ptr<Module> Binary::read() {
  if (image_.size() > kMaxBytes) {
    throw CodeError(CodeError::Kind::BadImage,
                    fmt::format("it has {} bytes, and the limit is {}", image_.size(), kMaxBytes));
  }
  const CodeImages images(image_, name_);
  const ImageChoice choice = images.choose(options_);
  images.admit(choice, options_);
  std::string bytes = fatbin::unpack(*choice.image);
  std::string name = images.isLone() ? name_
                                     : fmt::format("{}.{}.{}", name_, choice.image->target.name(),
                                                   choice.isPtx() ? "ptx" : "cubin");
  if (!choice.isPtx()) {
    digest_ = digestOf(storage::toBytes(Isa::Sass, digestOf(bytes), name));
    return sass::load(std::move(bytes), std::move(name));
  }

  // With other limits, a compiler would not give what the cubin has.
  const bool tuned = options_.tuning.maxThreads || options_.tuning.maxRegisters;
  if (choice.cubin && (choice.standsForCubin || !tuned)) cubin_ = choice.cubin;
  if (!choice.standsForCubin) {
    checkCompilerTarget(choice.image->target);
    bytes = ptx::tune({name, std::move(bytes)}, options_.tuning);
  }
  digest_ = digestOf(storage::toBytes(Isa::Ptx, digestOf(bytes), name, options_.validation,
                                      digestOf(cubin_ ? cubin_->bytes() : "")));
  if (!cubin_) return ptx::loadWith(std::move(bytes), std::move(name), options_.validation);
  // ptxas has accepted this PTX.
  return ptx::loadWith(std::move(bytes), std::move(name), ptx::Validation::None,
                       std::bind_front(&sass::Resources::frameBytes, cubin_));
}

}  // namespace margay::runtime
