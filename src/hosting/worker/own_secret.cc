#include "hosting/worker/own_secret.h"

#include "base/options/config_file.h"

namespace kiai::hosting {

// Each host gets another, so that none can pose as this worker elsewhere. The file is an invite.
std::string own_secret(const Path& folder, const http::ServerAddress& host,
                       const std::string& name) {
  make_directory(folder);
  const Descriptor held = lock_folder(folder);  // A worker for each GPU may start at once.
  const Path file = folder / hash_of_token(host.url() + '\n' + name).substr(0, 16);
  if (!std::filesystem::exists(file))
    write_secret_file(file, Invite{host, fresh_secret()}.text() + '\n');
  return Invite::parse(read_config_text(file)).token;
}

}  // namespace kiai::hosting
