#include "base/io/open_folder.h"

#include <fmt/format.h>

#include "base/error.h"

namespace kiai {

OpenFolder::OpenFolder(const Path& path) : path_(path) {
  make_directory(path);
  handle_ = Descriptor(path, Access::kRead);
  if (!handle_) throw Error(fmt::format("cannot open {}: {}", path.string(), last_system_error()));
  fixed_path_ = fmt::format("/proc/self/fd/{}", handle_.get());
}

}  // namespace kiai
