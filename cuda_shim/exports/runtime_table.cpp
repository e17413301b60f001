#include "cuda_shim/exports/runtime_table.h"

#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "cuda_shim/common/code/registration.h"
#include "cuda_shim/common/export.h"
#include "cuda_shim/common/logs.h"
#include "cuda_shim/cudart/api.h"
#include "cuda_shim/exports/driver_lookup.h"
#include "cuda_shim/exports/shared_runtime_version.h"
#include "cuda_shim/exports/traced_calls.h"
#include "finders/loaded_object.h"
#include "finders/nvidia_libraries.h"
#include "finders/runtime_names.h"

namespace margay::shim::cudart {
namespace {

using finders::kRuntimeNames;

/// These return a value, so their callers would take an error code for one.
constexpr std::array<std::string_view, 5> kCannotFail{"__cudaInitModule", "__cudaRegisterFatBinary",
                                                      "cudaCreateChannelDesc", "cudaGetErrorName",
                                                      "cudaGetErrorString"};

constinit std::array<std::atomic_flag, kRuntimeNames.size()> reported{};

[[gnu::noinline]] Status refuse(size_t entry, const void* returnAddress) {
  const std::string_view name = kRuntimeNames[entry];
  if (std::find(kCannotFail.begin(), kCannotFail.end(), name) != kCannotFail.end()) {
    std::fprintf(stderr, "margay: %s is not supported, and cannot return an error\n", name.data());
    std::abort();
  }
  const char* caller = finders::LoadedObject::nameAt(returnAddress);
  if (!finders::reportNvidiaLibrary(caller) && !reported[entry].test_and_set()) {
    std::fprintf(stderr, "margay: %s is not supported; it returns cudaErrorNotSupported to %s%s\n",
                 name.data(), caller,
                 name == "cudaGetExportTable" ? finders::kAboutPrivateTables : "");
  }
  return Api::fail(Status::NotSupported);
}

template <size_t kEntry>
Status unsupported() {
  return refuse(kEntry, __builtin_return_address(0));
}

/// Does not compile if the name is missing from runtime_names.inc.
consteval size_t entryOf(std::string_view name) { return finders::findEntry(name).value(); }

template <int kVersion>
int fixedVersion() {
  return kVersion;
}

template <int (*kVersion)()>
void runtimeGetVersion(int* version) {
  deref(version) = kVersion();
}

template <size_t kEntry>
constexpr auto kInCuda13 = &unsupported<kEntry>;
template <size_t kEntry>
constexpr auto kInCuda12 = kInCuda13<kEntry>;
template <size_t kEntry>
constexpr auto kInCuda11 = kInCuda12<kEntry>;

// NOLINTBEGIN(bugprone-macro-parentheses)
#define MARGAY_RUNTIME_CALL(name, major, ...)     \
  template <>                                     \
  constexpr auto kInCuda##major<entryOf(#name)> = \
      Traced<libraries::TracedApi::Runtime, #name, kEntryPoint<Api, __VA_ARGS__>>::call;
#define MARGAY_RUNTIME_CALL_PTSZ(name, major, ...) \
  MARGAY_RUNTIME_CALL(name, major, __VA_ARGS__)    \
  MARGAY_RUNTIME_CALL(name##_ptsz, major, PerThread<__VA_ARGS__>::call)
#define MARGAY_RUNTIME_CALL_PTDS(name, major, ...)           \
  MARGAY_RUNTIME_CALL(name, major, Forms<__VA_ARGS__>::sync) \
  MARGAY_RUNTIME_CALL(name##_ptds, major, Forms<__VA_ARGS__>::syncPerThread)
#include "cuda_shim/exports/runtime_calls.inc"
// NOLINTEND(bugprone-macro-parentheses)

template <size_t kEntry>
struct Functions {
  decltype(kInCuda11<kEntry>) inCuda11 = kInCuda11<kEntry>;
  decltype(kInCuda12<kEntry>) inCuda12 = kInCuda12<kEntry>;
  decltype(kInCuda13<kEntry>) inCuda13 = kInCuda13<kEntry>;
};

/// The minor versions that a major one can have.
constexpr int kMinors = 10;

/// Null for an entry point that is the same in every minor version.
template <int kVersion>
const void* versionedFunction(size_t entry) {
  const auto address = [](auto* function) { return reinterpret_cast<const void*>(function); };
  switch (entry) {
    case entryOf("cudaRuntimeGetVersion"):
      return address(kEntryPoint<Api, runtimeGetVersion<fixedVersion<kVersion>>>);
    case entryOf("cudaGetDriverEntryPoint"):
      return address(kEntryPoint<Api, DriverLookup<false>::own<fixedVersion<kVersion>>>);
    case entryOf("cudaGetDriverEntryPoint_ptsz"):
      return address(kEntryPoint<Api, DriverLookup<true>::own<fixedVersion<kVersion>>>);
    default: return nullptr;
  }
}

/// From 12.0 on.
constexpr auto kVersioned = []<int... kIndex>(std::integer_sequence<int, kIndex...>) {
  return std::array{&versionedFunction<(12 + kIndex / kMinors) * 1000 + kIndex % kMinors * 10>...};
}
(std::make_integer_sequence<int, 2 * kMinors>());

}  // namespace

/// Three pointers for each entry point, in the order of kRuntimeNames. It is a struct since a
/// constant expression cannot cast the pointers to one type.
struct FunctionTable {
#define MARGAY_RUNTIME_NAME(name) Functions<entryOf(#name)> name##Functions;
#include "finders/runtime_names.inc"
#undef MARGAY_RUNTIME_NAME
};

MARGAY_EXPORT const FunctionTable margay_runtime_functions;
constinit const FunctionTable margay_runtime_functions{};

}  // namespace margay::shim::cudart

namespace margay::shim {

const void* runtimeFunction(size_t entry, int version) {
  using cudart::kMinors;
  const int major = version / 1000, minor = std::min(version % 1000 / 10, kMinors - 1);
  if (version != kCuda11Version) {
    if (major != 12 && major != 13) return nullptr;
    const int row = (major - 12) * kMinors + minor;
    const auto versioned = cudart::kVersioned[static_cast<size_t>(row)];
    if (const void* function = versioned(entry)) return function;
  }
  using Row = std::array<const void*, 3>;
  static_assert(sizeof(cudart::FunctionTable) == finders::kRuntimeNames.size() * sizeof(Row));
  const auto* table = reinterpret_cast<const std::byte*>(&cudart::margay_runtime_functions);
  Row row;
  std::memcpy(&row, table + entry * sizeof row, sizeof row);
  return row[static_cast<size_t>(major - 11)];
}

}  // namespace margay::shim
