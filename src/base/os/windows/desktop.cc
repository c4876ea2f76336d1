#include "base/os/desktop.h"

#include "base/os/system.h"
#include "base/os/windows/win32.h"

// This needs windows.h first.
#include <shellapi.h>

namespace kiai {

std::optional<Path> data_folder() {
  const Path root = path_in_environment("APPDATA");
  return root.empty() ? std::nullopt : std::optional(root / "kiai");
}

// Windows shows a command line only to its own user.
Path open_in_browser(const std::string& url) {
  ShellExecuteW(nullptr, L"open", std::wstring(url.begin(), url.end()).c_str(), nullptr, nullptr,
                SW_SHOWNORMAL);
  return {};
}

}  // namespace kiai
