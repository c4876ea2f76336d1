// What the parts of a hosted run say to each other. Each travels as JSON with these names;
// docs/formats.md says how they may change.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "rating/gate.h"

namespace kiai::hosting {

inline constexpr int kProtocolVersion = 1;
// Counts what workers have learnt within that version. The first release is 0. From 1 on they play
// with extended nets, and under any rules.
inline constexpr int kWorkerRevision = 1;

// How games are to be played.
struct JobSettings {
  std::string settings;  // TOML: those of self-play's options that are not at their defaults.
  // The range of visits of a search that is trained on.
  int least_visits = 2;
  int most_visits = 2;
  int rating_visits = 1;

  bool operator==(const JobSettings&) const = default;
};

// What the trainer wants just now.
struct Plan {
  JobSettings terms;
  int simulations = 1;
  rating::GateParams gate;
  int rating_games = 0;
  std::int64_t round_rows = 0;
  std::int64_t window_rows = 0;
  double goal_seconds = 0;
  bool is_over = false;  // The newest net is the last, and only waits for its rating.
};

// The right to one game for each of `games` seeds, which count up from `seed`.
struct Job {
  std::int64_t id = 0;  // 0 for no job.
  std::string worker;
  std::uint64_t seed = 0;
  std::int64_t games = 0;
  JobSettings terms;
  std::vector<std::string> nets;  // A rating job has the hashes of two; self-play has none.

  bool is_rating() const { return !nets.empty(); }
};

// What became of an upload. Once a worker has this, it deletes its copy.
struct Receipt {
  static constexpr const char* kAccepted = "accepted";
  static constexpr const char* kDuplicate = "duplicate";
  static constexpr const char* kStale = "stale";
  static constexpr const char* kRefused = "refused";

  std::string upload;
  std::string outcome;
  std::string cause;
  std::int64_t games = 0;  // How many entered the run.
};

// A worker calls every few seconds.
struct Call {
  static constexpr std::size_t kMostPending = 500;
  static constexpr int kMostRatingGames = 128;

  std::string token_hash;  // The gateway sets it.
  std::string build;
  std::int64_t job = 0;  // The one that it plays; 0 to get one, and -1 if it is stopping.
  int rating_games = 0;  // How many it could take on.
  std::vector<std::string> pending;  // Uploads that have no receipt yet.
  int revision = 0;                  // HostClient sets it.
};

// A stranger's request to work on an open run.
struct Application {
  std::string name;
  // The gateway sets these.
  std::string token_hash;
  std::string address;
};

struct Identity {
  std::string name;     // Empty for a token that is not known.
  std::string refusal;  // Why it may not work, if it may not.
  bool is_new = false;
  bool is_stranger = false;  // It joined without an invite.
};

// The answer to an application.
struct Admission {
  std::string refusal;
  bool may_retry = false;
};

// The answer to a call.
struct CallReply {
  Identity identity;
  std::string run;  // Tells runs at one address apart.
  Job job;          // Only if the worker is to change to it.
  Job rating;       // A rating job, if its id is not 0.
  std::string net;  // Empty until the run has one.
  int simulations = 1;
  double lease_seconds = 0;
  std::vector<Receipt> receipts;
  std::int64_t games = 0;  // The worker's, in all.
};

// Who played the games of an upload.
struct UploadLabel {
  std::string worker;
  std::string build;
  std::int64_t job = 0;

  bool operator==(const UploadLabel&) const = default;
};

// The body of an HTTP error.
struct ErrorReply {
  std::string error;
};

// What is known about an upload. The gateway starts it, a validator adds its findings, and the
// coordinator acts on it.
struct UploadReport {
  std::string upload;
  std::string worker;
  bool is_new = false;

  std::string fault;         // Why it is refused, if it is.
  bool is_forged = false;    // No honest worker sends such a thing.
  std::vector<bool> audits;  // Whether each repeated search agreed.

  // A queue drops a repeated id, so no worker may be able to make another's.
  std::string message_id() const;
};

struct FileRequest {
  std::string sha256;
  std::int64_t offset = 0;
};

struct Contributor {
  std::string name;
  std::string standing;  // "new", "good", "quarantined" or "revoked".
  std::string cause;     // Of a quarantine.
  std::int64_t games = 0;
  bool is_active = false;
};

struct MatchStatus {
  std::int64_t net = 0;
  std::int64_t opponent = 0;  // Negative for a built-in net.
  match::GameTally tally;
  std::string state;  // "open", "rated", "promoted", "rejected" or "abandoned".
};

struct HostStatus {
  std::int64_t games = 0;
  std::int64_t rows = 0;
  std::int64_t steps = 0;
  std::int64_t nets = 0;
  std::string champion;  // The hash of the net that plays.
  std::int64_t workers = 0;
  std::int64_t active_workers = 0;
  std::int64_t quarantined_workers = 0;
  std::map<std::string, std::int64_t> counters;
  std::vector<Contributor> contributors;  // The hundred with the most games.
  std::vector<MatchStatus> matches;       // The newest ten.
  std::vector<std::string> notices;
  std::string board;    // As in "19x19".
  std::string join;     // What a stranger gives to `kiai contribute`. Empty unless the run is open.
  std::string contact;  // The host's.
};

template <class Message>
std::string to_message(const Message& message);

// Passes over names that it does not know. Throws UsageError.
template <class Message>
Message from_message(std::string_view text);

// A JSON message, the label, followed by binary content. The label's length comes first.
struct Envelope {
  std::string_view label;
  std::string_view content;

  static Envelope open(std::string_view bytes);
  std::string wrapped() const;
};

}  // namespace kiai::hosting
