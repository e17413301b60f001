#include "runtime/base/status.h"

#include <fmt/core.h>

#include <cstdio>

#include "emulator/base/code_error.h"
#include "runtime/base/report_log.h"

namespace margay::runtime {
namespace {
constexpr const char* kUnrecognised = "unrecognized error code";
}

const char* nameOf(Status status) {
  if (status == Status::Success) return "cudaSuccess";
  switch (status) {
#define MARGAY_STATUS(name, code, description) \
  case Status::name:                           \
    return "cudaError" #name;
#include "runtime/base/status.inc"
#undef MARGAY_STATUS
  }
  return kUnrecognised;
}

const char* descriptionOf(Status status) {
  switch (status) {
#define MARGAY_STATUS(name, code, description) \
  case Status::name:                           \
    return description;
#include "runtime/base/status.inc"
#undef MARGAY_STATUS
  }
  return kUnrecognised;
}

void report(std::string_view message) {
  const std::string line = fmt::format("margay: {}\n", message);
  ReportLog::add(line);
  if (ReportLog::listener != nullptr) ReportLog::listener(message);
  std::fwrite(line.data(), 1, line.size(), stderr);
}

Status report(const CodeError& error, std::string_view subject) {
  report(fmt::format("cannot use {}: {}", subject, error.what()));
  switch (error.kind()) {
    case CodeError::Kind::BadImage: return Status::InvalidKernelImage;
    case CodeError::Kind::BadPtx: return Status::InvalidPtx;
    case CodeError::Kind::Unsupported: break;
  }
  return Status::NotSupported;
}

void refuse(std::string_view feature) {
  report(fmt::format("{} is not supported", feature));
  throw Error(Status::NotSupported);
}

}  // namespace margay::runtime
