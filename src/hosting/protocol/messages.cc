#include "hosting/protocol/messages.h"

#include <nlohmann/json.hpp>

#include "base/io/bytes.h"
#include "base/io/sha256.h"
#include "base/text/json.h"

// NOLINTBEGIN(readability-identifier-naming)

// The JSON library looks for a type's functions in its own namespace.
namespace kiai::rating {
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(GateParams, rule, games, share)
}

namespace kiai::match {
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(GameTally, wins, losses, draws)
}

namespace kiai::hosting {

// A name that is added within a protocol version must be optional, as those WITH_DEFAULT are.
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(JobSettings, settings, least_visits, most_visits, rating_visits)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Plan, terms, simulations, gate, rating_games,
                                                round_rows, window_rows, goal_seconds, is_over)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Job, id, worker, seed, games, terms, nets)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Receipt, upload, outcome, cause, games)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Call, token_hash, build, job, rating_games, pending,
                                                revision)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Application, name, token_hash, address)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Admission, refusal, may_retry)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Identity, name, refusal, is_new, is_stranger)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(CallReply, identity, run, job, rating, net, simulations,
                                   lease_seconds, receipts, games)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(UploadReport, upload, worker, is_new, fault, is_forged, audits)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(FileRequest, sha256, offset)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Contributor, name, standing, cause, games, is_active)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(MatchStatus, net, opponent, tally, state)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(HostStatus, games, rows, steps, nets, champion,
                                                workers, active_workers, quarantined_workers,
                                                counters, contributors, matches, notices, board,
                                                join, contact)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(UploadLabel, worker, build, job)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ErrorReply, error)
// NOLINTEND(readability-identifier-naming)

template <class Message>
std::string to_message(const Message& message) {
  return dump_json(nlohmann::json(message));
}

template <class Message>
Message from_message(std::string_view text) {
  if (is_nested_too_deeply(text)) throw UsageError("the message is nested too deeply");
  try {
    return nlohmann::json::parse(text).get<Message>();
  } catch (const nlohmann::json::exception&) {
    throw UsageError("the message is malformed");  // The library's text would quote a stranger's.
  }
}

#define KIAI_MESSAGE(Type)                      \
  template std::string to_message(const Type&); \
  template Type from_message(std::string_view)

KIAI_MESSAGE(JobSettings);
KIAI_MESSAGE(Plan);
KIAI_MESSAGE(Job);
KIAI_MESSAGE(Call);
KIAI_MESSAGE(Application);
KIAI_MESSAGE(Admission);
KIAI_MESSAGE(Identity);
KIAI_MESSAGE(Contributor);
KIAI_MESSAGE(CallReply);
KIAI_MESSAGE(UploadReport);
KIAI_MESSAGE(FileRequest);
KIAI_MESSAGE(HostStatus);
KIAI_MESSAGE(UploadLabel);
KIAI_MESSAGE(ErrorReply);

std::string UploadReport::message_id() const { return to_hex(sha256(upload + worker)); }

Envelope Envelope::open(std::string_view bytes) {
  ByteReader reader(bytes);
  const std::string_view label = reader.take(reader.read<std::uint32_t>());
  return {label, reader.rest()};
}

std::string Envelope::wrapped() const {
  std::string bytes;
  append_bytes(bytes, static_cast<std::uint32_t>(label.size()));
  return bytes.append(label).append(content);
}

}  // namespace kiai::hosting
