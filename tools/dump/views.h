// The ways of printing device code, on standard output.
#pragma once

#include "tools/dump/comments.h"

namespace margay::tools::dump {

/// What one run has been asked for, and has found so far.
struct Session {
  /// Whether a function is wanted, by its mangled name, its demangled one, or that less its
  /// parameters.
  bool wants(std::string_view mangled);
  /// Notes on standard error something that cannot be printed. The rest still is.
  void report(const CodeError& error);

  std::string path;
  std::optional<std::string> kernel;
  Dim3 block{256};  ///< What the JIT compiles for.
  Comments comments;
  bool matched = false;
  bool failed = false;
};

struct Resources {
  u32 registers = 0;
  u32 sharedBytes = 0;
  u64 constantBytes = 0;
  u32 stackBytes = 0;
  u32 parameterBytes = 0;
  std::string banks;
};

// Each throws CodeError if the image as a whole cannot be read.
void forEachResources(Session& session, const Image& image,
                      const std::function<void(std::string_view name, const Resources&)>& visit);
void printSass(Session& session, const Image& image);
void printPtx(Session& session, const Image& image);
void printIr(Session& session, const Image& image);
void printSsa(Session& session, const Image& image);
void printLowLevel(Session& session, const Image& image);
void printX86(Session& session, const Image& image);
void printResources(Session& session, const Image& image);

}  // namespace margay::tools::dump
