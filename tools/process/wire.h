// Turns records into bytes and back, between the margay command and its part in the program. Both
// ends are one build, so the layout is the host's.
#pragma once

#include <cstring>
#include <stdexcept>
#include <string>
#include <vector>

namespace margay::tools::wire {

// A record that cannot be copied as bytes has `void fields(auto& visit) { visit(a, b, c); }`.

struct Writer {
  void operator()(auto&... values) { (put(values), ...); }

  template <class T>
  void put(T& value) {
    if constexpr (std::is_trivially_copyable_v<T>) {
      bytes.append(reinterpret_cast<const char*>(&value), sizeof value);
    } else if constexpr (requires { value.fields(*this); }) {
      value.fields(*this);
    } else {
      size_t size = value.size();
      put(size);
      for (auto& element : value) put(element);
    }
  }

  std::string bytes;
};

struct Reader {
  void operator()(auto&... values) { (get(values), ...); }

  template <class T>
  void get(T& value) {
    if constexpr (std::is_trivially_copyable_v<T>) {
      need(sizeof value);
      std::memcpy(static_cast<void*>(&value), bytes.data(), sizeof value);
      bytes.remove_prefix(sizeof value);
    } else if constexpr (requires { value.fields(*this); }) {
      value.fields(*this);
    } else {
      size_t size = 0;
      get(size);
      need(size);
      value.resize(size);
      for (auto& element : value) get(element);
    }
  }

  void need(size_t size) const {
    if (size > bytes.size()) throw std::runtime_error("a record from the program is cut short");
  }

  std::string_view bytes;
};

std::string encode(auto& record) {
  Writer writer;
  writer(record);
  return std::move(writer.bytes);
}

template <class T>
T decode(std::string_view bytes) {
  T record;
  Reader{bytes}(record);
  return record;
}

}  // namespace margay::tools::wire
