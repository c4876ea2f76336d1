#include "match/sgf_folder.h"

#include <fmt/format.h>

#include <cerrno>
#include <utility>

#include "base/error.h"

namespace kiai::match {

SgfFolder::SgfFolder(Path path) : path_(std::move(path)) { make_directory(path_); }

void SgfFolder::add(std::string_view sgf) {
  while (true) {
    const Path path = path_ / fmt::format("game-{:04}.sgf", ++last_number_);
    const Descriptor file(path, Access::kCreate);
    if (!file && errno == EEXIST) continue;
    if (file && file.write_all(sgf) && file.write_all("\n")) return;
    throw Error(fmt::format("cannot write {}: {}; save the games in another folder", path.string(),
                            last_system_error()));
  }
}

}  // namespace kiai::match
