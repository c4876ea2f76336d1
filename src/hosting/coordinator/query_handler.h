// The coordinator's answers to gateways and validators. One thread at a time.
#pragma once

#include "data/run/run_index.h"
#include "hosting/coordinator/ledger.h"
#include "hosting/protocol/bus.h"

namespace kiai::hosting {

class QueryHandler {
 public:
  QueryHandler(const Path& run, const HostSettings& settings)
      : run_(run),
        settings_(settings),
        ledger_(run, /*create=*/false),
        index_(run, /*create=*/false) {}

  std::string answer(Topic topic, std::string_view question) const;

 private:
  Admission admit(const Application& application) const;
  CallReply reply_to(const Call& call) const;
  bool is_newest_net_extended() const;
  // Empty if the offset is past the net's end, or there is no such net.
  std::string piece_of_net(const FileRequest& request) const;

  Path run_;
  HostSettings settings_;
  Ledger ledger_;
  data::RunIndex index_;
};

}  // namespace kiai::hosting
