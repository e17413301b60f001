// Device code that a program loads while it runs. Libraries outlive a reset of the device.
#include "cuda_shim/common/code/libraries.h"

#include <cstring>
#include <fstream>

#include "cuda_shim/common/code/api.h"
#include "cuda_shim/common/code/registration.h"
#include "emulator/sass/resources.h"

namespace margay::shim {
namespace {

using runtime::Binary;

/// The PTX of each cubin that a link has made, by the cubin's address.
runtime::HandleTable<const std::string_view>& sources() {
  static auto& instance = *new runtime::HandleTable<const std::string_view>;
  return instance;
}

Handle load(Device& device, std::span<const std::byte> image, std::string name,
            JitOptions options) {
  options.target.reset();  // A GPU compiles a library for the device all the same.
  const BinaryPtr binary = binaryOf(device, image, std::move(name), options);
  // A GPU tells what is wrong with a library's code only when that is used.
  options.attempt([&] { binary->module(); });
  return libraryHandle(binary);
}

}  // namespace

std::span<const std::byte> imageAt(const void* image) {
  require(image != nullptr);
  const u32 magic = FatbinWrapper::kMagic;
  const bool wrapped = std::strncmp(static_cast<const char*>(image),
                                    reinterpret_cast<const char*>(&magic), sizeof magic) == 0;
  return Binary::measure(wrapped ? static_cast<const FatbinWrapper*>(image)->data : image);
}

std::string readFile(const char* path) {
  require(path != nullptr);
  std::ifstream file(path, std::ios::binary);
  require(file.is_open(), Status::FileNotFound);
  std::string bytes;
  std::array<char, 1 << 14> block{};
  while (file && bytes.size() <= Binary::kMaxBytes) {
    file.read(block.data(), block.size());
    bytes.append(block.data(), static_cast<size_t>(file.gcount()));
  }
  require(!file.bad(), Status::FileNotFound);
  return bytes;
}

BinaryPtr binaryOf(Device& device, std::span<const std::byte> image, std::string name,
                   const JitOptions& options) {
  device.services().output().flush();
  runtime::LoadOptions load = device.loadOptions();
  if (const auto source = sources().find(Handle{addressOf(image.data())})) {
    auto cubin = std::make_shared<const sass::Resources>(
        std::string(reinterpret_cast<const char*>(image.data()), image.size()));
    if (load.isa != runtime::IsaChoice::Sass &&
        CodeTarget{cubin->cubin().architecture}.cubinRunsOn(load.architecture)) {
      return Binary::owning(std::string(*source), std::move(name), std::move(cubin));
    }
  }
  load.validation = ptx::Validation::Whole;
  load.tuning = options.tuning;
  load.compileFor = options.target;
  return std::make_shared<Binary>(image, std::move(name), load);
}

std::shared_ptr<void> rememberSource(std::string_view cubin, std::string_view ptx) {
  const Handle key{addressOf(cubin.data())};
  sources().add(std::make_shared<const std::string_view>(ptx), key);
  return {nullptr, [key](void*) { sources().remove(key); }};
}

void unload(Device& device, const Binary& binary) {
  forgetHandlesOf(binary);
  device.services().output().flush();
  device.system().unload(binary);
}

void findVariable(void** pointer, size_t* size, Device& device, const BinaryPtr& binary,
                  const char* name, bool managed) {
  require(name != nullptr && (pointer != nullptr || size != nullptr));
  const auto loaded = device.load(binary);
  require(!loaded->hasKernel(name));
  const auto symbol = loaded->findSymbol(name);
  if (!symbol || (managed && !symbol->managed)) throw runtime::Error(Status::SymbolNotFound);
  if (pointer != nullptr) *pointer = pointerTo(symbol->address);
  if (size != nullptr) *size = symbol->size;
}

void libraryLoadData(Device& device, Handle* library, const void* image, const JitOption* options,
                     void** values, u32 count) {
  require(library != nullptr);
  *library = load(device, imageAt(image), "<library>", {count, options, values});
}

void libraryLoadFromFile(Device& device, Handle* library, const char* path,
                         const JitOption* options, void** values, u32 count) {
  require(library != nullptr);
  const std::string bytes = readFile(path);
  *library = load(device, std::as_bytes(std::span(bytes)), path, {count, options, values});
}

void libraryUnload(Handle library) {
  Device& device = runtime::currentDevice();
  const BinaryPtr binary = libraryAt(library);
  // The program still names such code, and its variables, by their host addresses.
  if (isRegisteredCode(*binary)) return forgetHandlesOf(*binary);
  unload(device, *binary);
}

void libraryGetKernel(Device&, const void** kernel, Handle library, const char* name) {
  require(kernel != nullptr && name != nullptr);
  const BinaryPtr binary = libraryAt(library);
  require(binary->kernelNames().contains(name), Status::SymbolNotFound);
  *kernel = kernelHandle(binary, name);
}

void libraryGetKernelCount(Device&, u32* count, Handle library) {
  deref(count) = static_cast<u32>(libraryAt(library)->module().kernels().size());
}

void libraryEnumerateKernels(Device&, const void** kernels, u32 room, Handle library) {
  require(kernels != nullptr);
  const BinaryPtr binary = libraryAt(library);
  u32 count = 0;
  for (const std::string_view name : binary->kernelNames()) {
    if (count < room) kernels[count++] = kernelHandle(binary, std::string(name));
  }
}

void libraryGetGlobal(Device& device, void** pointer, size_t* size, Handle library,
                      const char* name) {
  findVariable(pointer, size, device, libraryAt(library), name, false);
}

void libraryGetManaged(Device& device, void** pointer, size_t* size, Handle library,
                       const char* name) {
  findVariable(pointer, size, device, libraryAt(library), name, true);
}

}  // namespace margay::shim
