// The two ways a command fails. Every message names the cause and, where there is one, the fix.
#pragma once

#include <stdexcept>

namespace kiai {

// A failure: exit status 1.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// A wrong call: exit status 2.
class UsageError : public Error {
 public:
  using Error::Error;
};

}  // namespace kiai
