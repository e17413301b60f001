// Device code as a program supplies it, before any device holds its variables.
#pragma once

#include <memory>
#include <mutex>
#include <set>

#include "runtime/base/status.h"
#include "runtime/cache/digest.h"
#include "runtime/code/kernel_settings.h"
#include "runtime/code/load_options.h"

namespace margay::sass {
class Resources;
}

namespace margay::runtime {

/// A fatbin, a cubin or PTX text. It is read at its first use. Any thread may call any member.
class Binary {
 public:
  /// Larger images are refused.
  static constexpr u64 kMaxBytes = u64{1} << 32;

  /// `name` is for messages. The bytes must stay valid until `module` has been called. For PTX,
  /// `cubin` may be what it was compiled to.
  Binary(std::span<const std::byte> image, std::string name, const LoadOptions& options = {},
         std::shared_ptr<const sass::Resources> cubin = nullptr)
      : image_(image), name_(std::move(name)), options_(options), cubin_(std::move(cubin)) {}

  /// For code that has been read already.
  Binary(std::unique_ptr<Module> module, std::string name)
      : name_(std::move(name)), module_(std::move(module)) {}
  /// For code that cannot be used, which has been reported already.
  Binary(Status failure, std::string name) : name_(std::move(name)), failure_(failure) {}

  /// One that holds its own PTX, which runs whatever its target.
  static std::shared_ptr<Binary> owning(std::string ptx, std::string name,
                                        std::shared_ptr<const sass::Resources> cubin = nullptr);

  /// The bytes of an image of which only the start is known. Throws CodeError.
  static std::span<const std::byte> measure(const void* image);

  /// Indexes the code that is to run. If it cannot, it reports why the first time, and throws Error
  /// every time.
  const Module& module();
  /// Those of `module`, which it throws like.
  const std::set<std::string_view>& kernelNames();
  const std::string& name() const { return name_; }
  /// Once `module` has given PTX: the cubin that was made from that, or null.
  const sass::Resources* cubin() const { return cubin_.get(); }
  /// Once `module` has given one: it stands for all that the module was made from, if that is
  /// known.
  const std::optional<Digest>& digest() const { return digest_; }

  /// A kernel's settings for all the contexts of a device. They outlast a reset.
  SharedSettings& settingsOf(const std::string& kernel, u32 device);

 private:
  std::unique_ptr<Module> read();
  void checkCompilerTarget(CodeTarget ptx) const;

  const std::span<const std::byte> image_;
  const std::string name_;
  const LoadOptions options_;
  std::mutex mutex_;
  std::shared_ptr<const sass::Resources> cubin_;
  std::unique_ptr<Module> module_;
  std::optional<Digest> digest_;
  Status failure_ = Status::Success;
  std::set<std::string_view> kernelNames_;
  std::map<std::pair<std::string, u32>, SharedSettings> settings_;
};

}  // namespace margay::runtime
