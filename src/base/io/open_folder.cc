#include "base/io/open_folder.h"

#include <fmt/format.h>

#include <string>
#include <system_error>

#include "base/error.h"

namespace kiai {

void OpenFolder::require_unmoved() const {
  std::error_code gone;
  if (std::filesystem::equivalent(path_, fixed_path_, gone)) return;
  const Path now = std::filesystem::canonical(fixed_path_, gone);
  if (gone) throw Error(fmt::format("{} was deleted while kiai was using it", path_.string()));
  throw Error(
      fmt::format("{} was moved while kiai was using it; go on in {}, which has all its work",
                  path_.string(), now.string()));
}

void OpenFolder::write(const Path& name, std::string_view bytes) const {
  try {
    write_file_atomically(fixed_path_ / name, bytes);
  } catch (const Error& error) {
    require_unmoved();
    // The user knows the folder by its own path.
    std::string message = error.what();
    const std::string fixed = fixed_path_.string();
    if (const std::size_t at = message.find(fixed); at != std::string::npos) {
      message.replace(at, fixed.size(), path_.string());
    }
    throw Error(message);
  }
}

void OpenFolder::remove(const Path& name) const {
  std::error_code failure;
  std::filesystem::remove(fixed_path_ / name, failure);
  if (failure) {
    throw Error(fmt::format("cannot delete {}: {}", (path_ / name).string(), failure.message()));
  }
}

}  // namespace kiai
