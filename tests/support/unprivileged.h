// Makes file permissions count, which they do not for root.
#pragma once

#include <unistd.h>

#include <tuple>

namespace kiai::test {

// While it lives, a process of root's acts as nobody.
class Unprivileged {
 public:
  Unprivileged() : was_root_(::geteuid() == 0) {
    constexpr uid_t kNobody = 65534;
    if (was_root_) std::ignore = ::seteuid(kNobody);
  }
  Unprivileged(const Unprivileged&) = delete;
  Unprivileged& operator=(const Unprivileged&) = delete;
  ~Unprivileged() {
    if (was_root_) std::ignore = ::seteuid(0);
  }

  // Some containers have no other user.
  explicit operator bool() const { return ::geteuid() != 0; }

 private:
  bool was_root_;
};

}  // namespace kiai::test
