#include "cuda_shim/exports/runtime_table.h"

#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "cuda_shim/common/export.h"
#include "cuda_shim/cudart/entry_points.h"
#include "finders/loaded_object.h"
#include "finders/nvidia_libraries.h"

namespace margay::shim {
namespace {

static_assert(std::is_sorted(kRuntimeNames.begin(), kRuntimeNames.end()));

/// These return a value, so their callers would take an error code for one.
constexpr std::array<std::string_view, 5> kCannotFail{"__cudaInitModule", "__cudaRegisterFatBinary",
                                                      "cudaCreateChannelDesc", "cudaGetErrorName",
                                                      "cudaGetErrorString"};

constinit std::array<std::atomic_flag, kRuntimeNames.size()> reported{};

[[gnu::noinline]] int refuse(size_t entry, const void* returnAddress) {
  const std::string_view name = kRuntimeNames[entry];
  if (std::find(kCannotFail.begin(), kCannotFail.end(), name) != kCannotFail.end()) {
    std::fprintf(stderr, "margay: %s is not supported, and cannot return an error\n", name.data());
    std::abort();
  }
  const char* caller = LoadedObject::nameAt(returnAddress);
  if (!reportNvidiaLibrary(caller) && !reported[entry].test_and_set()) {
    std::fprintf(stderr, "margay: %s is not supported; it returns cudaErrorNotSupported to %s\n",
                 name.data(), caller);
  }
  return cudart::recordNotSupported();
}

template <size_t kEntry>
int unsupported() {
  return refuse(kEntry, __builtin_return_address(0));
}

/// Does not compile if the name is missing from runtime_names.inc.
consteval size_t entryOf(std::string_view name) { return findEntry(name).value(); }

}  // namespace
}  // namespace margay::shim

namespace margay::cudart {
namespace {

template <size_t kEntry>
struct Functions {
  int (*inCuda12)() = &shim::unsupported<kEntry>;
  int (*inCuda13)() = &shim::unsupported<kEntry>;
};

// NOLINTBEGIN(bugprone-macro-parentheses)
#define MARGAY_CUDART_ENTRY(name, cuda12, cuda13) \
  template <>                                     \
  struct Functions<shim::entryOf(#name)> {        \
    decltype(&cuda12) inCuda12 = &cuda12;         \
    decltype(&cuda13) inCuda13 = &cuda13;         \
  };
#include "cuda_shim/exports/runtime_calls.inc"
#undef MARGAY_CUDART_ENTRY

template <size_t kEntry>
constexpr auto kInCuda11 = Functions<kEntry>{}.inCuda12;

#define MARGAY_CUDA11_ENTRY(name, function) \
  template <>                               \
  constexpr auto kInCuda11<shim::entryOf(#name)> = &function;
#include "cuda_shim/cudart/cuda11.inc"
#undef MARGAY_CUDA11_ENTRY
// NOLINTEND(bugprone-macro-parentheses)

}  // namespace

/// Three pointers for each entry point, in the order of kRuntimeNames and Abi. It is a struct since
/// a constant expression cannot cast the pointers to one type.
struct FunctionTable {
#define MARGAY_RUNTIME_NAME(name)                                                             \
  decltype(kInCuda11<shim::entryOf(#name)>) name##InCuda11 = kInCuda11<shim::entryOf(#name)>; \
  Functions<shim::entryOf(#name)> name##Functions;
#include "finders/runtime_names.inc"
#undef MARGAY_RUNTIME_NAME
};

MARGAY_EXPORT const FunctionTable margay_runtime_functions;
constinit const FunctionTable margay_runtime_functions{};

}  // namespace margay::cudart

namespace margay::shim {

namespace {

/// The minor versions that a major one can have.
constexpr int kMinors = 10;

template <int kVersion>
int constant() {
  return kVersion;
}

/// Null for an entry point that is the same in every minor version.
template <int kVersion>
const void* versionedFunction(size_t entry) {
  using cudart::DriverLookup;
  const auto address = [](auto* function) { return reinterpret_cast<const void*>(function); };
  switch (entry) {
    case entryOf("cudaRuntimeGetVersion"):
      return address(cudart::runtimeGetVersion<constant<kVersion>>);
    case entryOf("cudaGetDriverEntryPoint"):
      return address(DriverLookup<false>::own<constant<kVersion>>);
    case entryOf("cudaGetDriverEntryPoint_ptsz"):
      return address(DriverLookup<true>::own<constant<kVersion>>);
    default: return nullptr;
  }
}

/// From 12.0 on.
constexpr auto kVersioned = []<int... kIndex>(std::integer_sequence<int, kIndex...>) {
  return std::array{&versionedFunction<(12 + kIndex / kMinors) * 1000 + kIndex % kMinors * 10>...};
}
(std::make_integer_sequence<int, 2 * kMinors>());

}  // namespace

bool servesVersion(int version) {
  return version == cudart::kCuda11Version || version / 1000 == 12 || version / 1000 == 13;
}

const void* entryFunction(size_t entry, int version) {
  const int major = version / 1000, minor = std::min(version % 1000 / 10, kMinors - 1);
  if (major >= 12) {
    const int row = (major - 12) * kMinors + minor;
    const auto versioned = kVersioned[static_cast<size_t>(row)];
    if (const void* function = versioned(entry)) return function;
  }
  using Row = std::array<const void*, 3>;
  static_assert(sizeof(cudart::FunctionTable) == kRuntimeNames.size() * sizeof(Row));
  const auto* table = reinterpret_cast<const std::byte*>(&cudart::margay_runtime_functions);
  Row row;
  std::memcpy(&row, table + entry * sizeof row, sizeof row);
  return row[static_cast<size_t>(major - 11)];
}

}  // namespace margay::shim
