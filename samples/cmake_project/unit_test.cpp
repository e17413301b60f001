// Launches the kernel of the program that its argument names, and then steps through it.
#include <margay/margay.h>

#include <iostream>

int main(int argc, char** argv) {
  if (argc != 2) return 2;
  const margay::api::Device device;
  const auto scale = device.loadFile(argv[1]).kernel("scale");
  const auto values = device.upload<float>({1, 2, 3});

  scale.launch({1, 32}, {values, 2.0F, 3});
  if (values.read() != std::vector<float>{2, 4, 6}) return 1;

  for (auto launch = scale.start({1, 32}, {values, 0.5F, 3}); !launch.done(); launch.step())
    std::cout << std::hex << launch.position().lanes << ' ' << launch.position().instruction
              << '\n';
  return values.read() == std::vector<float>{1, 2, 3} ? 0 : 1;
}
