// Loads, launches and steps CUDA kernels from C++17, with no GPU and no CUDA toolkit.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#pragma GCC visibility push(default)

/// These classes are handles: a copy is the same object, which lasts, with its device, as long as
/// any handle does. One thread at a time may use a device. Every call that fails throws Error.
namespace margay::api {

class Error : public std::runtime_error {
 public:
  Error(int code, const std::string& message) : std::runtime_error(message), code_(code) {}
  ~Error() override;

  /// The cudaError_t that a CUDA program would get, such as 700 for an illegal address.
  int code() const { return code_; }

 private:
  int code_;
};

struct Dim3 {
  constexpr Dim3(std::uint32_t x = 1, std::uint32_t y = 1, std::uint32_t z = 1)
      : x(x), y(y), z(z) {}

  std::uint32_t x, y, z;
};

struct Shape {
  Dim3 grid{}, block{};
  std::size_t sharedBytes = 0;  ///< Dynamic shared memory.
  std::optional<Dim3> cluster{};
  bool cooperative = false;
};

/// Bytes on the device.
class Memory {
 public:
  std::uint64_t address() const;
  std::size_t bytes() const;
  void read(void* into, std::size_t bytes, std::size_t offset = 0) const;
  void write(const void* from, std::size_t bytes, std::size_t offset = 0) const;

  struct State;
  explicit Memory(std::shared_ptr<State> state) : state_(std::move(state)) {}

 private:
  friend class Kernel;

  std::shared_ptr<State> state_;
};

/// An array on the device.
template <class T>
class Buffer : public Memory {
  static_assert(std::is_trivially_copyable_v<T>);

 public:
  explicit Buffer(Memory memory) : Memory(std::move(memory)) {}

  using Memory::read;
  using Memory::write;
  std::size_t size() const { return bytes() / sizeof(T); }
  std::vector<T> read() const {
    std::vector<T> values(size());
    read(values.data(), values.size() * sizeof(T));
    return values;
  }
  void write(const std::vector<T>& values) const {
    write(values.data(), values.size() * sizeof(T));
  }
};

/// A value of just the parameter's size, or memory for a pointer.
class Argument {
 public:
  Argument(const Memory& memory) : Argument(memory.address()) { memory_ = memory; }
  template <class T, class = std::enable_if_t<std::is_trivially_copyable_v<T>>>
  Argument(const T& value) : bytes_(sizeof value) {
    std::memcpy(bytes_.data(), &value, sizeof value);
  }

 private:
  friend class Kernel;

  std::vector<std::byte> bytes_;
  std::optional<Memory> memory_;
};

/// The instruction that some lanes of one warp are about to run.
struct Position {
  Dim3 block;
  std::uint32_t warp = 0;
  std::uint32_t lanes = 0;  ///< A bit for each.
  std::string instruction;
  std::uint32_t address = 0;  ///< In machine code; for PTX, its line there.
  std::string file;           ///< Empty, and `line` is 0, without line information.
  std::uint32_t line = 0;
};

/// A launch that is stopped between instructions. Blocks and warps run in order, each until it must
/// wait. Dropping it abandons the launch.
class Stepper {
 public:
  bool done() const;
  /// Runs one instruction of one warp. Returns false if the launch has ended.
  bool step();
  /// Runs to the end.
  void finish();

  // These three need a launch that is not done.
  Position position() const;
  /// A register of the warp at `position`, by its name in the code: `%r1`, or `R4` and `P0`.
  std::uint64_t reg(const std::string& name, std::uint32_t lane = 0) const;
  /// From the shared memory of the block at `position`, by the addresses that the code uses.
  void readShared(void* into, std::size_t bytes, std::size_t address = 0) const;

  struct State;
  explicit Stepper(std::shared_ptr<State> state) : state_(std::move(state)) {}

 private:
  std::shared_ptr<State> state_;
};

class Kernel {
 public:
  /// Runs it and waits. After a fault its device is of no more use, as a CUDA context is.
  void launch(const Shape& shape, const std::vector<Argument>& arguments = {}) const;
  /// Starts it on the interpreter, and stops before its first instruction.
  Stepper start(const Shape& shape, const std::vector<Argument>& arguments = {}) const;

  struct State;
  explicit Kernel(std::shared_ptr<State> state) : state_(std::move(state)) {}

 private:
  std::vector<const void*> pointersTo(const std::vector<Argument>& arguments) const;

  std::shared_ptr<State> state_;
};

/// The device code of one file.
class Module {
 public:
  /// Their mangled names.
  std::vector<std::string> kernels() const;
  /// By its mangled name, its signature or, if only one has it, its plain name.
  Kernel kernel(const std::string& name) const;
  /// A `__device__` or `__constant__` variable, by its name in the code.
  template <class T>
  Buffer<T> variable(const std::string& name) const {
    return Buffer<T>(findVariable(name));
  }

  struct State;
  explicit Module(std::shared_ptr<State> state) : state_(std::move(state)) {}

 private:
  Memory findVariable(const std::string& name) const;

  std::shared_ptr<State> state_;
};

class Device {
 public:
  /// Takes the options of `margay run`, each as one word: {"--isa=sass", "--timeout=10"}. The
  /// MARGAY_ variables give the rest.
  explicit Device(const std::vector<std::string>& options = {});

  /// PTX, a cubin, a fatbin, or an object file, library or program that nvcc made.
  Module loadFile(const std::string& path) const;
  /// The contents of such a file. `name` is for messages.
  Module load(std::string contents, const std::string& name = "the module") const;

  /// Zeroed.
  template <class T>
  Buffer<T> allocate(std::size_t count) const {
    return Buffer<T>(allocateBytes(count, sizeof(T)));
  }
  template <class T>
  Buffer<T> upload(const std::vector<T>& values) const {
    Buffer<T> buffer = allocate<T>(values.size());
    buffer.write(values);
    return buffer;
  }

  struct State;

 private:
  Memory allocateBytes(std::size_t count, std::size_t size) const;

  std::shared_ptr<State> state_;
};

}  // namespace margay::api

#pragma GCC visibility pop
