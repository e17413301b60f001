// The runtime reports a failure in words, on any thread, and then throws only its code.
#include <fmt/core.h>

#include "embed/state.h"
#include "emulator/machine/fault.h"
#include "runtime/base/report_log.h"
#include "runtime/grid/grid_faults.h"

namespace margay::api {
namespace {

using runtime::Status;

struct LastReport {
  std::mutex mutex;
  std::string text;
};

/// Never destroyed: a static device reports its statistics while the program exits.
LastReport& lastReport() {
  static LastReport& instance = *new LastReport;
  return instance;
}

[[gnu::constructor]] void listenToReports() {
  runtime::ReportLog::listener = [](std::string_view message) {
    const std::lock_guard lock(lastReport().mutex);
    lastReport().text = message;
  };
}

std::string takeLastReport() {
  const std::lock_guard lock(lastReport().mutex);
  return std::exchange(lastReport().text, {});
}

}  // namespace

Error::~Error() = default;

void fail(Status status, const std::string& message) {
  throw Error(static_cast<int>(status), message);
}

void rethrowAsError(const std::string& action) {
  try {
    throw;
  } catch (const runtime::Error& error) {
    const std::string report = takeLastReport();
    fail(error.status(), fmt::format("cannot {}: {}{}{}", action, descriptionOf(error.status()),
                                     report.empty() ? "" : "\n", report));
  } catch (const machine::Fault& fault) {
    fail(runtime::statusOf(fault.kind()), fault.what());
  } catch (const CodeError& error) {
    fail(Status::InvalidKernelImage, fmt::format("cannot {}: {}", action, error.what()));
  } catch (const Error&) {
    throw;
  } catch (const std::exception& error) {
    fail(Status::InvalidValue, fmt::format("cannot {}: {}", action, error.what()));
  }
}

}  // namespace margay::api
