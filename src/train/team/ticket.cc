#include "train/team/ticket.h"

#include <fmt/format.h>

#include <cstdlib>

#include "base/error.h"
#include "base/io/sha256.h"
#include "base/options/config_file.h"
#include "base/os/system.h"
#include "base/text/text.h"

namespace kiai::train {

Ticket Ticket::draw(std::string address) {
  Digest key{};
  fill_with_entropy(key);
  return {std::move(address), to_hex(key)};
}

Ticket Ticket::issue(std::string address, const Path& file) {
  Ticket ticket = draw(std::move(address));
  if (std::filesystem::exists(file)) ticket.key = read(file).key;
  write_secret_file(file, ticket.text() + "\n");
  return ticket;
}

Ticket Ticket::read(const Path& file) {
  const char* inherited = file == kInherited ? std::getenv(kVariable) : nullptr;
  const std::string text(trim(inherited != nullptr ? inherited : read_config_text(file)));
  const std::size_t slash = text.find('/');
  if (slash == std::string::npos || text.size() - slash - 1 != 2 * sizeof(Digest)) {
    throw Error(fmt::format("{} is no ticket; a run with --trainer-address writes one, as {}",
                            file.string(), kFileName));
  }
  return {text.substr(0, slash), text.substr(slash + 1)};
}

}  // namespace kiai::train
