#include "runtime/code/nv_jit_link.h"

#include <dlfcn.h>
#include <fmt/core.h>

#include "emulator/base/code_error.h"

namespace margay::runtime {
namespace {

/// Lets the library tell an input's kind from its contents.
constexpr int kAnyInput = 10;

void* openLibrary() {
  for (const char* name : {"libnvJitLink.so.13", "libnvJitLink.so.12"}) {
    void* library = dlopen(name, RTLD_LAZY);
    if (library != nullptr && dlsym(library, "nvJitLinkCreate") != nullptr) return library;
  }
  throw CodeError(CodeError::Kind::Unsupported,
                  "an input has machine code but no PTX, and libnvJitLink was not found\n"
                  "  Put that of CUDA 12.3 or later on LD_LIBRARY_PATH, or link PTX.");
}

class LinkParams {
 public:
  explicit LinkParams(u32 architecture) {
    const std::string target = fmt::format("-arch=sm_{}", architecture);
    const char* option = target.c_str();
    if (call("nvJitLinkCreate", &handle_, u32{1}, &option) != 0)
      throw CodeError(CodeError::Kind::Unsupported, "libnvJitLink does not take " + target);
  }
  ~LinkParams() { call("nvJitLinkDestroy", &handle_); }
  LinkParams(const LinkParams&) = delete;
  LinkParams& operator=(const LinkParams&) = delete;

  void add(const NamedImage& input) {
    check(call("nvJitLinkAddData", handle_, kAnyInput, input.bytes.c_str(), input.bytes.size(),
               input.name.c_str()));
  }

  std::string complete() {
    check(call("nvJitLinkComplete", handle_));
    return fetch("nvJitLinkGetLinkedCubinSize", "nvJitLinkGetLinkedCubin");
  }

 private:
  template <class... Args>
  int call(const char* name, Args... args) const {
    return reinterpret_cast<int (*)(Args...)>(dlsym(library_, name))(args...);
  }

  std::string fetch(const char* getSize, const char* getBytes) const {
    size_t size = 0;
    call(getSize, handle_, &size);
    std::string bytes(size, '\0');
    if (size != 0) call(getBytes, handle_, bytes.data());
    return bytes;
  }

  void check(int result) const {
    if (result == 0) return;
    const std::string log = fetch("nvJitLinkGetErrorLogSize", "nvJitLinkGetErrorLog");
    throw CodeError(CodeError::Kind::BadImage,
                    fmt::format("libnvJitLink returned {}\n{}", result, log.c_str()));
  }

  void* library_ = openLibrary();
  void* handle_ = nullptr;
};

}  // namespace

std::string linkMachineCode(std::span<const NamedImage> inputs, u32 architecture) {
  LinkParams params(architecture);
  for (const NamedImage& input : inputs) params.add(input);
  return params.complete();
}

}  // namespace margay::runtime
