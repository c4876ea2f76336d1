#include "base/os/find_program.h"

#include <sstream>

#include "base/os/system.h"

namespace kiai {

Path find_program(const std::string& name, const std::string& last_folder) {
  constexpr char kSeparator = Path::preferred_separator == '/' ? ':' : ';';
  std::istringstream folders(Path(name).has_parent_path()
                                 ? "."
                                 : path_in_environment("PATH").string() + kSeparator + last_folder);
  for (std::string folder; std::getline(folders, folder, kSeparator);) {
    for (const std::string& file : {name, name + ".exe"}) {
      Path program = Path(folder) / file;
      std::error_code unreadable;
      if (!folder.empty() && std::filesystem::is_regular_file(program, unreadable) &&
          may_run(program)) {
        return program;
      }
    }
  }
  return {};
}

}  // namespace kiai
