// PyTorch holds Gloo, but ships none of the headers of it that ProcessGroupGloo.hpp includes. The
// classes that kiai uses hold Gloo's types only by pointer, so these declarations take their place.
#pragma once

#include <chrono>
#include <string>
#include <vector>

namespace gloo {

// An inline function that kiai never calls mentions this.
class Context {
 public:
  void setTimeout(std::chrono::milliseconds /*timeout*/) {
  }  // NOLINT(readability-identifier-naming)
};

namespace transport {
class Device;
class UnboundBuffer {};
}  // namespace transport

namespace rendezvous {
// The base of a class that only LibTorch creates.
class Store {
 public:
  static constexpr std::chrono::milliseconds kDefaultTimeout{};

  virtual ~Store() = default;
  virtual void set(const std::string& key, const std::vector<char>& value) = 0;
  virtual std::vector<char> get(const std::string& key) = 0;
  virtual void wait(const std::vector<std::string>& keys) = 0;
  virtual void wait(const std::vector<std::string>& keys,
                    const std::chrono::milliseconds& timeout) = 0;
};
}  // namespace rendezvous

}  // namespace gloo
