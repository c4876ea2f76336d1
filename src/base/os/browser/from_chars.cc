#include "base/os/browser/from_chars.h"

#include <fast_float/fast_float.h>

#if _LIBCPP_VERSION < 200000
std::from_chars_result std::from_chars(const char* first, const char* last, float& value) {
  const auto [stop, error] = fast_float::from_chars(first, last, value);
  return {stop, error};
}

std::from_chars_result std::from_chars(const char* first, const char* last, double& value) {
  const auto [stop, error] = fast_float::from_chars(first, last, value);
  return {stop, error};
}
#endif
