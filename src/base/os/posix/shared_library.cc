#include "base/os/shared_library.h"

#include <dlfcn.h>

namespace kiai {

SharedLibrary::SharedLibrary(const Names& names)
#ifdef __ANDROID__
    : name_(names.on_android),
#else
    : name_(names.on_linux),
#endif
      handle_(::dlopen(name_.c_str(), RTLD_NOW)) {
}

void* SharedLibrary::address_of(const char* symbol) const { return ::dlsym(handle_, symbol); }

}  // namespace kiai
