// Turns a call that may throw into the code that a program would get.
#pragma once

#include "runtime/base/status.h"

namespace margay::runtime {

template <class Call>
Status statusOf(Call call) {
  try {
    call();
    return Status::Success;
  } catch (const Error& error) {
    return error.status();
  }
}

}  // namespace margay::runtime
