#include "tools/text/escapes.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>

#include "emulator/base/scalars.h"

namespace margay::tools {
namespace {

/// The length of the UTF-8 sequence that begins a text, or 0 if it is malformed.
size_t sequenceLength(std::string_view text) {
  const auto lead = static_cast<u8>(text[0]);
  const auto size = static_cast<size_t>(std::countl_one(lead));
  if (lead < 0xc2 || lead > 0xf4 || text.size() < size) return 0;
  for (const char c : text.substr(1, size - 1)) {
    if (std::countl_one(static_cast<u8>(c)) != 1) return 0;
  }
  const auto second = static_cast<u8>(text[1]);
  const bool bad = (lead == 0xe0 && second < 0xa0) || (lead == 0xed && second >= 0xa0) ||
                   (lead == 0xf0 && second < 0x90) || (lead == 0xf4 && second >= 0x90);
  return bad ? 0 : size;
}

}  // namespace

std::string asUtf8(std::string_view text) {
  std::string utf8;
  while (!text.empty()) {
    const auto byte = static_cast<u8>(text[0]);
    const size_t size = byte >= 0x80 ? sequenceLength(text) : 1;
    utf8 += text.substr(0, size);
    if (size == 0) utf8 += {static_cast<char>(0xc0 | byte >> 6), static_cast<char>(byte & 0xbf)};
    text.remove_prefix(std::max<size_t>(size, 1));
  }
  return utf8;
}

std::string xmlText(std::string_view text) {
  const std::string utf8 = asUtf8(text);
  std::string xml;
  for (text = utf8; !text.empty();) {
    const auto byte = static_cast<u8>(text[0]);
    const std::string_view character = text.substr(0, byte >= 0x80 ? sequenceLength(text) : 1);
    if ((byte < ' ' && byte != '\n') || character == "\uFFFE" || character == "\uFFFF") {
      xml += "\uFFFD";
    } else if (character.find_first_of("<>&\"'") == 0) {
      xml += fmt::format("&#{};", byte);
    } else {
      xml += character;
    }
    text.remove_prefix(character.size());
  }
  return xml;
}

}  // namespace margay::tools
