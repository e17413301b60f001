#include "cuda_shim/common/boundary.h"

#include <fmt/core.h>

namespace margay::shim {

Status statusOfException() noexcept {
  try {
    throw;
  } catch (const runtime::Error& error) {
    return error.status();
  } catch (const CodeError& error) {
    return runtime::report(error, "device code");
  } catch (const std::bad_alloc&) {
    return Status::MemoryAllocation;
  } catch (const std::exception& error) {
    runtime::report(fmt::format("internal error: {}", error.what()));
    return Status::Unknown;
  }
}

}  // namespace margay::shim
