// Before version 20, libc++ has std::from_chars only for integers. The browser's build includes
// this in every file.
#pragma once

#include <charconv>

#if _LIBCPP_VERSION < 200000
// NOLINTNEXTLINE(cert-dcl58-cpp): the standard itself asks for these two.
namespace std {
from_chars_result from_chars(const char* first, const char* last, float& value);
from_chars_result from_chars(const char* first, const char* last, double& value);
}  // namespace std
#endif
