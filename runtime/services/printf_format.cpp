#include "runtime/services/printf_format.h"

#include <algorithm>
#include <cstdio>

namespace margay::runtime {
namespace {

/// One `%[flags][width][.precision][size]type`.
struct Conversion {
  std::string flags;
  int width = 0;
  int precision = -1;
  std::string_view size;
  char type = '\0';
};

bool isOneOf(char letter, std::string_view set) { return set.find(letter) != set.npos; }

class Formatter {
 public:
  Formatter(machine::Caller& caller, std::string_view format, DevicePtr arguments,
            const std::optional<ir::recipes::NarrowAddresses>& narrow)
      : caller_(caller), rest_(format), arguments_(arguments), narrow_(narrow) {}

  Formatted run() && {
    while (!rest_.empty()) {
      result_.text += advance(rest_.find('%'));
      if (rest_.empty()) break;
      const std::string_view start = rest_;
      advance(1);
      if (!convert(parse())) result_.text += start.substr(0, start.size() - rest_.size());
    }
    result_.argumentBytes += offset_;
    return std::move(result_);
  }

 private:
  std::string_view advance(size_t count) {
    const std::string_view taken = rest_.substr(0, count);
    rest_.remove_prefix(taken.size());
    return taken;
  }

  std::string_view advanceOver(std::string_view set) {
    return advance(rest_.find_first_not_of(set));
  }

  bool accept(char letter) { return rest_.starts_with(letter) && !advance(1).empty(); }

  bool hasArgument() const {
    return arguments_ != 0 && result_.argumentCount < kMaxPrintfArguments;
  }

  template <class T>
  T nextArgument() {
    T value{};
    offset_ = alignUp<u64>(offset_, sizeof value);
    caller_.read(arguments_ + offset_, std::as_writable_bytes(std::span(&value, 1)));
    offset_ += sizeof value;
    ++result_.argumentCount;
    return value;
  }

  DevicePtr nextPointer() { return narrow_ ? nextArgument<u32>() : nextArgument<DevicePtr>(); }

  int parseNumber() {
    if (accept('*')) {
      return hasArgument() ? std::clamp(nextArgument<int>(), -kMaxPrintfWidth, kMaxPrintfWidth) : 0;
    }
    int value = 0;
    for (const char digit : advanceOver("0123456789")) {
      value = std::min(value * 10 + (digit - '0'), kMaxPrintfWidth);
    }
    return value;
  }

  Conversion parse() {
    Conversion conversion;
    for (const char flag : advanceOver("-+ #0")) {
      if (!isOneOf(flag, conversion.flags)) conversion.flags += flag;
    }
    conversion.width = parseNumber();
    if (accept('.')) conversion.precision = parseNumber();
    conversion.size = advanceOver("hlLzjt");
    if (!rest_.empty()) conversion.type = advance(1).front();
    return conversion;
  }

  /// Returns false for what is no conversion, such as `%n`.
  bool convert(const Conversion& conversion) {
    if (conversion.type == '%') {
      result_.text += '%';
      return true;
    }
    if (!hasArgument()) return false;
    if (isOneOf(conversion.type, "diouxX")) {
      convertInteger(conversion);
    } else if (isOneOf(conversion.type, "fFeEgGaA")) {
      append(conversion, "", nextArgument<double>());
    } else if (conversion.type == 'c') {
      append(conversion, "", nextArgument<int>());
    } else if (conversion.type == 'p') {
      append(conversion, "", reinterpret_cast<void*>(nextPointer()));
    } else if (conversion.type == 's') {
      const size_t limit = conversion.precision < 0 ? kMaxDeviceStringBytes
                                                    : static_cast<size_t>(conversion.precision);
      const DevicePtr pointer = nextPointer();
      const DevicePtr address = narrow_ ? narrow_->widen(static_cast<u32>(pointer)) : pointer;
      const std::string text = readString(caller_, address, limit);
      result_.argumentBytes += text.size();
      append(conversion, "", text.c_str());
    } else {
      return false;
    }
    return true;
  }

  void convertInteger(const Conversion& conversion) {
    if (conversion.size.empty() || conversion.size == "h" || conversion.size == "hh") {
      append(conversion, conversion.size, nextArgument<int>());
    } else if (narrow_ && conversion.size.size() == 1 && isOneOf(conversion.size[0], "lzt")) {
      append(conversion, "", nextArgument<int>());
    } else {
      append(conversion, "ll", nextArgument<long long>());
    }
  }

  /// The host's printf sees only a specification rebuilt from checked parts.
  template <class T>
  void append(const Conversion& conversion, std::string_view size, T value) {
    const std::string specification =
        '%' + conversion.flags + "*.*" + std::string(size) + conversion.type;
    const auto print = [&](char* into, size_t room) {
      const int length = std::snprintf(into, room, specification.c_str(), conversion.width,
                                       conversion.precision, value);
      return static_cast<size_t>(std::max(length, 0));
    };
    std::string& text = result_.text;
    const size_t start = text.size();
    const size_t length = print(nullptr, 0);
    text.resize(start + length);
    print(text.data() + start, length + 1);
  }

  machine::Caller& caller_;
  std::string_view rest_;
  const DevicePtr arguments_;
  const std::optional<ir::recipes::NarrowAddresses> narrow_;
  u64 offset_ = 0;
  Formatted result_;
};

}  // namespace

Formatted formatPrintf(machine::Caller& caller, DevicePtr format, DevicePtr arguments,
                       const std::optional<ir::recipes::NarrowAddresses>& narrow) {
  const std::string text = readString(caller, format);
  return Formatter(caller, text, arguments, narrow).run();
}

std::string readString(machine::Caller& caller, DevicePtr address, size_t limit) {
  if (address == 0) return "(null)";
  std::string text;
  // A byte at a time, since the memory may end right after the NUL.
  while (text.size() < limit) {
    std::byte next{};
    caller.read(address + text.size(), {&next, 1});
    if (next == std::byte{0}) break;
    text += static_cast<char>(next);
  }
  return text;
}

}  // namespace margay::runtime
