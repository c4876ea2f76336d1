// Without uchardet, a file or its user must name the encoding.
#include "base/os/charset.h"

namespace kiai {

std::string guess_encoding(std::string_view /*bytes*/) { return ""; }

}  // namespace kiai
