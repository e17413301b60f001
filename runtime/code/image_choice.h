// Picks the image of a fatbin that will run: the one that a GPU would run, or its source.
#pragma once

#include "emulator/binary/fatbin.h"
#include "emulator/sass/resources.h"
#include "runtime/base/status.h"
#include "runtime/code/load_options.h"

namespace margay::runtime {

struct ImageChoice {
  const fatbin::Image* image = nullptr;  ///< Null if nothing is to run.
  /// Why the device could run none of the images. With an `image`, that runs all the same.
  Status refusal = Status::Success;
  /// For PTX, the cubin that was made from it, if there is one.
  std::shared_ptr<const sass::Resources> cubin;
  bool standsForCubin = false;  ///< It is PTX, and the device would run `cubin`.

  bool isPtx() const { return image != nullptr && image->kind == fatbin::Image::Kind::Ptx; }
};

/// The images of a fatbin, or a lone cubin or PTX text. Members throw CodeError for damage.
class CodeImages {
 public:
  /// The bytes must outlive it. `name` is for messages.
  CodeImages(std::span<const std::byte> bytes, std::string name);

  bool isLone() const { return lone_; }
  bool holds(fatbin::Image::Kind kind) const;

  ImageChoice choose(const LoadOptions& options) const;
  /// Throws Error, after a message, if nothing is to run. Announces foreign code if asked to.
  void admit(const ImageChoice& choice, const LoadOptions& options) const;
  /// Of the cubins made from PTX for that target, the nearest to the device. Null if there is none.
  std::shared_ptr<const sass::Resources> cubinMadeFrom(CodeTarget ptx, u32 device) const;

 private:
  using Image = fatbin::Image;

  const Image* best(Image::Kind kind, u32 device) const;
  /// What the device's driver would do.
  ImageChoice chooseAsDriver(const LoadOptions& options) const;
  const Image* sourceOf(const Image& cubin, u32 virtualArchitecture) const;
  std::string explain(Status refusal, const LoadOptions& options) const;

  const std::string name_;
  std::vector<Image> images_;
  bool lone_ = false;
};

}  // namespace margay::runtime
