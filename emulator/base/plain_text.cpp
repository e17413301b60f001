#include "emulator/base/plain_text.h"

#include <iconv.h>

#include <sstream>

#include "emulator/base/code_error.h"

namespace margay {
namespace {

/// PowerShell's `>` writes it.
std::string fromUtf16(std::string_view units) {
  std::string text(units.size() / 2 * 3, '\0');
  char *in = const_cast<char*>(units.data()), *out = text.data();
  size_t left = units.size(), room = text.size();
  const iconv_t converter = iconv_open("UTF-8", "UTF-16");
  if (reinterpret_cast<intptr_t>(converter) != -1) {
    iconv(converter, &in, &left, &out, &room);
    iconv_close(converter);
  }
  if (left != 0) throw CodeError(CodeError::Kind::BadImage, "it cannot be read as UTF-16");
  text.resize(text.size() - room);
  return text;
}

}  // namespace

std::string plainText(std::string_view raw) {
  constexpr std::string_view kMark = "\ufeff";
  const bool wide = raw.starts_with("\xff\xfe") || raw.starts_with("\xfe\xff");
  if (raw.starts_with(kMark)) raw.remove_prefix(kMark.size());
  std::string text = wide ? fromUtf16(raw) : std::string(raw);
  size_t size = 0;
  bool afterReturn = false;
  for (const char letter : text) {
    if (letter != '\n' || !afterReturn) text[size++] = letter == '\r' ? '\n' : letter;
    afterReturn = letter == '\r';
  }
  text.resize(size);
  return text;
}

std::vector<std::string> plainLines(std::string_view raw) {
  std::vector<std::string> lines;
  std::istringstream text(plainText(raw));
  for (std::string line; std::getline(text, line);) lines.push_back(std::move(line));
  return lines;
}

}  // namespace margay
