#include "base/scratch_directory.h"

#include <fmt/core.h>

#include <cstdlib>

#include "base/error.h"

namespace kiai {

ScratchDirectory::ScratchDirectory() {
  std::string name = std::filesystem::temp_directory_path() / "kiai-XXXXXX";
  if (::mkdtemp(name.data()) == nullptr) {
    throw Error(fmt::format("cannot create {}: {}; set TMPDIR to a writable directory", name,
                            last_system_error()));
  }
  path_ = name;
}

ScratchDirectory::~ScratchDirectory() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

}  // namespace kiai
