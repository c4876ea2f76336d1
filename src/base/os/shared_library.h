// A driver's library, loaded on demand. It stays until the process ends.
#pragma once

#include <string>

namespace kiai {

class SharedLibrary {
 public:
  struct Names {
    const char* on_linux;
    const char* on_android;
    const char* on_windows;
  };

  explicit SharedLibrary(const Names& names);

  explicit operator bool() const { return handle_ != nullptr; }
  const std::string& name() const { return name_; }

  // False if the library has no such function.
  template <class Function>
  bool look_up(const char* symbol, Function*& function) const {
    function = reinterpret_cast<Function*>(address_of(symbol));
    return function != nullptr;
  }

 private:
  void* address_of(const char* symbol) const;

  std::string name_;
  void* handle_;
};

}  // namespace kiai
