// GCC 12.2 turns a path into UTF-8 text, but text into a path through mbrtowc, for which the C
// library has no UTF-8 locale. The linker sends those calls here instead.
#include <algorithm>
#include <array>
#include <cwchar>
#include <utility>

#include "base/os/windows/win32.h"

// NOLINTNEXTLINE(readability-identifier-naming): the linker's name.
extern "C" std::size_t __wrap_mbrtowc(wchar_t* unit, const char* bytes, std::size_t count,
                                      std::mbstate_t* pending) {
  if (*pending != 0) {
    *unit = static_cast<wchar_t>(std::exchange(*pending, 0));
    return 1;
  }
  *unit = static_cast<unsigned char>(bytes[0]);  // A byte that is not UTF-8 counts as Latin-1.
  for (int length = 2; *unit >= 0x80 && length <= std::min<std::ptrdiff_t>(4, count); ++length) {
    std::array<wchar_t, 2> units{};
    const int found = MultiByteToWideChar(CP_UTF8, MB_ERR_INVALID_CHARS, bytes, length,
                                          units.data(), units.size());
    if (found == 0) continue;
    // The last byte stands for the second half of a surrogate pair.
    *unit = units[0];
    *pending = units[1];
    return length - (found - 1);
  }
  return 1;
}
