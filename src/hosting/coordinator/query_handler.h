// The coordinator's answers to gateways and validators. One thread at a time.
#pragma once

#include "data/run/run_index.h"
#include "hosting/coordinator/ledger.h"
#include "hosting/protocol/bus.h"

namespace kiai::hosting {

class QueryHandler {
 public:
  QueryHandler(const Path& run, const HostSettings& rules)
      : run_(run), rules_(rules), ledger_(run, /*create=*/false), index_(run, /*create=*/false) {}

  std::string answer(Topic topic, std::string_view question) const;

 private:
  CallReply offer_for(const Call& call) const;
  // Empty past its end, and if there is no such net.
  std::string piece_of_net(const FileRequest& request) const;

  Path run_;
  HostSettings rules_;
  Ledger ledger_;
  data::RunIndex index_;
};

}  // namespace kiai::hosting
