#include "base/os/shared_library.h"

#include "base/os/windows/win32.h"

namespace kiai {

// Never from the working directory, which may hold anybody's downloads.
SharedLibrary::SharedLibrary(const Names& names)
    : name_(names.on_windows),
      handle_(LoadLibraryExA(name_.c_str(), nullptr, LOAD_LIBRARY_SEARCH_DEFAULT_DIRS)) {}

void* SharedLibrary::address_of(const char* symbol) const {
  return reinterpret_cast<void*>(GetProcAddress(static_cast<HMODULE>(handle_), symbol));
}

}  // namespace kiai
