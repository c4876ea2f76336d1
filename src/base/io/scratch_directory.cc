#include "base/io/scratch_directory.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>

#include "base/error.h"
#include "base/os/system.h"

namespace kiai {

ScratchDirectory::ScratchDirectory() {
  std::array<std::uint8_t, 8> name{};
  fill_with_entropy(name);
  path_ = std::filesystem::temp_directory_path() / fmt::format("kiai-{:02x}", fmt::join(name, ""));
  if (!make_private_folder(path_)) {
    throw Error(fmt::format("cannot create {}: {}; set TMPDIR to a writable directory",
                            path_.string(), last_system_error()));
  }
}

ScratchDirectory::~ScratchDirectory() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

}  // namespace kiai
