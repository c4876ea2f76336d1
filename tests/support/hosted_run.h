// `kiai serve` and `kiai contribute` as real processes, on loopback.
#pragma once

#include <set>

#include "base/os/system.h"
#include "data/games/chunk.h"
#include "data/run/run_index.h"
#include "hosting/local_nats.h"
#include "http/client.h"
#include "http/server.h"
#include "support/program.h"

namespace kiai::test {

inline bool has_nats_server() {
  try {
    return !hosting::find_nats_server().empty();
  } catch (const Error&) {
    return false;
  }
}

class HostedRun {
 public:
  // A run on 4x4 that makes several nets a second.
  explicit HostedRun(const Words& more = {})
      : command_(kiai(tiny_run(path) +
                      Words{"--port", std::to_string(port_), "--lease-seconds", "2",
                            "--publish-seconds", "1", "--minutes", "30"} +
                      more)) {
    command_[1] = "serve";
    start();
  }

  void start() {
    host.emplace(command_);
    try {
      wait_until([&] { return get("health").status == 200; });
    } catch (const Error&) {
      throw Error("the host never became healthy. Its log:\n" + host->errors());
    }
  }

  http::HttpAnswer get(const std::string& route) const {
    try {
      return http::call_server(http::ServerAddress::parse(http::Endpoint{.port = port_}.url()),
                               {route});
    } catch (const http::Unavailable&) {
      return {};
    }
  }

  // The command of a new worker.
  Words worker(const std::string& name, const Words& more = {}) const {
    return contribute(std::string(trim(run({"invite", path, name}).out)), more);
  }

  Words stranger(const std::string& name, const Words& more = {}) const {
    return contribute(http::Endpoint{.port = port_}.url(), Words{"--name", name} + more);
  }

  Words contribute(const std::string& invite, const Words& more) const {
    return kiai(Words{"contribute", invite, "--dir", scratch.path() / "workers", "--backend", "cpu",
                      "--threads", "1", "--json"} +
                more);
  }

  // The newest process in that role.
  pid_t process_of(const std::string& role) const {
    const std::string log = host->errors();
    const std::string words = "Started the " + role + ", as process ";
    return std::stoi(log.substr(log.rfind(words) + words.size()));
  }

  data::RunTotals totals() const { return data::RunIndex(path, /*create=*/false).totals(); }

  void wait_for_progress(std::int64_t games) const {
    const data::RunTotals before = totals();
    wait_until(
        [&] { return totals().games >= before.games + games && totals().nets > before.nets; });
  }

  // Of the games that are stored, and not purged.
  std::multiset<std::uint64_t> seeds() const {
    std::multiset<std::uint64_t> all;
    for (const data::ChunkEntry& entry : data::RunIndex(path, /*create=*/false).chunks()) {
      for (const data::GameRecord& game :
           data::decode_chunk(content_of(path / entry.file())).games) {
        if (!game.turns.empty()) all.insert(game.seed);
      }
    }
    return all;
  }

  ScratchDirectory scratch;
  const Path path = scratch.path() / "run";
  std::optional<Process> host;

 private:
  const int port_ = free_port();
  Words command_;
};

inline Exit stop(Process& process) {
  process.send(SIGINT);
  return process.wait();
}

}  // namespace kiai::test
