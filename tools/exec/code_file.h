// The file that `margay exec` runs, and the kernel chosen from it.
#pragma once

#include <memory>

#include "runtime/code/binary.h"
#include "runtime/config/options.h"
#include "tools/exec/request.h"

namespace margay::sass {
class Listing;
}

namespace margay::tools::exec {

/// PTX, a cubin, a fatbin or a listing, told apart by their contents.
class CodeFile {
 public:
  /// Writes a listing's notes on stderr. Throws Failure, or runtime::Error after a report.
  CodeFile(const Request& request, const runtime::Options& options);
  ~CodeFile();

  const Module& module() const { return listed_ ? *listed_ : binary_->module(); }
  const std::string& kernel() const { return kernel_; }
  u32 pointerBytes() const { return pointerBytes_; }

 private:
  void openListing(const Request& request);

  std::string bytes_;
  std::unique_ptr<runtime::Binary> binary_;
  std::unique_ptr<sass::Listing> listing_;
  std::unique_ptr<Module> listed_;
  std::string kernel_;
  u32 pointerBytes_ = 8;
};

}  // namespace margay::tools::exec
