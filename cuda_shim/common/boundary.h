// The C boundary, where a function that throws becomes an entry point that returns a status.
//
// An `Api` is a type that says how one API does that, in three static functions: `enter()` begins
// a call, `context()` gives the context to work in or throws, and `fail(status)` is told of a
// failure and gives the code to return.
#pragma once

#include <type_traits>

#include "cuda_shim/common/call.h"
#include "runtime/base/error_log.h"
#include "runtime/host/isolation.h"

namespace margay::shim {

/// The code for the exception that is being handled. One that has a message is reported.
Status statusOfException() noexcept;

/// A body may return a status that is no failure, such as "not ready".
template <class Api, class Body>
Status guard(Body body) noexcept {
  const runtime::Isolation isolation;
  Api::enter();
  try {
    if constexpr (std::is_void_v<decltype(body())>) {
      body();
      return Status::Success;
    } else {
      return body();
    }
  } catch (...) {
    const Status status = Api::fail(statusOfException());
    runtime::logFailedCall(status);
    return status;
  }
}

template <class Api, auto Function, class = decltype(Function)>
struct EntryPoint;

/// A `noexcept` function is an entry point as it is.
template <class Api, auto Function, class Result, class... Args>
struct EntryPoint<Api, Function, Result (*)(Args...) noexcept> {
  static constexpr auto call = Function;
};

template <class Api, auto Function, class Result, class... Args>
struct EntryPoint<Api, Function, Result (*)(Args...)> {
  static Status call(Args... args) noexcept {
    return guard<Api>([&] { return Function(args...); });
  }
};

/// A first parameter of `Device&` is not the program's: it gets the API's context.
template <class Api, auto Function, class Result, class... Args>
struct EntryPoint<Api, Function, Result (*)(Device&, Args...)> {
  static Status call(Args... args) noexcept {
    return guard<Api>([&] { return Function(Api::context(), args...); });
  }
};

/// A pointer to the entry point for a function.
template <class Api, auto Function>
constexpr auto kEntryPoint = EntryPoint<Api, Function>::call;

}  // namespace margay::shim
