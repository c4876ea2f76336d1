// What `kiai reference` prints, all of it from the commands' declarations.
#pragma once

#include <string>

namespace kiai::cli {

std::string reference_page();  // docs/reference.md
std::string man_page();
std::string bash_completion();
std::string zsh_completion();
std::string fish_completion();

}  // namespace kiai::cli
