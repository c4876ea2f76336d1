// What the fuzzers feed with arbitrary bytes. A target may refuse its input; it must not crash,
// hang, or throw anything but a clear error.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace kiai::test {

struct FuzzTarget {
  std::string_view name;
  // Whether the input was accepted.
  bool (*feed)(std::string_view bytes);
  // Accepted inputs, to start from.
  std::vector<std::string> (*seeds)();
};

std::span<const FuzzTarget> fuzz_targets();

}  // namespace kiai::test
