#include "hosting/local_nats.h"

#include <fmt/format.h>

#include "base/error.h"
#include "base/os/find_program.h"
#include "base/os/system.h"
#include "hosting/protocol/invite.h"

namespace kiai::hosting {

Path find_nats_server() {
  // `./run.sh serve` unpacks one beside kiai. Debian's is in a folder that is only on root's PATH.
  for (const Path& folder : {executable_path().parent_path(), Path("/usr/sbin")}) {
    if (Path found = find_program("nats-server", folder.string()); !found.empty()) return found;
  }
  throw Error(
      "nats-server is missing; `./run.sh serve` fetches it on Debian and Ubuntu. Otherwise put "
      "that program on the PATH, or name a cluster with --nats");
}

LocalNats::LocalNats(const Path& folder) {
  const Path program = find_nats_server();
  const std::string password = fresh_secret();
  const int port = free_port();
  const Path config = folder / "nats.conf";
  // Without a limit of its own, it would refuse queues that could outgrow part of the free disk.
  write_secret_file(
      config, fmt::format("listen: 127.0.0.1:{}\nauthorization {{ user: kiai, password: \"{}\" }}\n"
                          "jetstream {{ max_file_store: 4GB }}\n",
                          port, password));
  // Workers keep whatever was still queued, and a power cut may have left the queues damaged.
  const Path store = folder / "queues";
  std::filesystem::remove_all(store);
  service = {
      "the NATS server",
      {program.string(), "--config", config.string(), "--jetstream", "--store_dir", store.string()},
      folder / "nats.log"};
  url = fmt::format("nats://kiai:{}@127.0.0.1:{}", password, port);
}

}  // namespace kiai::hosting
