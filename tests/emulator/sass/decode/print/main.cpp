// Reads lines in the format of a recording, and prints Margay's text or error for each word.
#include <iostream>
#include <string>

#include "emulator/module.h"
#include "emulator/sass/decode/printer.h"
#include "emulator/sass/decode/table/table.h"
#include "emulator/sass/listing/architecture.h"

int main(int argc, char** argv) try {
  if (argc != 2) throw std::invalid_argument("usage: print_words ARCHITECTURE < RECORDING");
  const auto& table = margay::sass::tableOf(static_cast<margay::u32>(std::stoul(argv[1])));
  std::ios::sync_with_stdio(false);
  std::cin.tie(nullptr);
  margay::u64 address = 0;
  margay::sass::Word word;
  std::string rest;
  while (std::getline(std::cin >> std::hex >> address >> word.low >> word.high, rest)) {
    try {
      std::cout << print(table.decode(address, word)) << '\n';
    } catch (const margay::CodeError& error) {
      std::cout << error.what() << '\n';
    }
  }
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
