// Reads one line of KataGo's JSON analysis protocol. Nothing here has a side effect.
#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "engine/settings.h"
#include "go/rules/game.h"

namespace kiai::protocol {

inline constexpr std::size_t kMaxRequestBytes = 1 << 20;
inline constexpr std::size_t kMaxQueryMoves = 10'000;

// What a query wants beside the moves and the root.
struct ReplyParts {
  bool ownership = false;
  bool ownership_stdev = false;
  bool move_ownership = false;
  bool move_ownership_stdev = false;
  bool policy = false;
  bool variation_visits = false;
  bool no_result = false;
};

// A game, and the turns of it to search.
struct Query {
  static constexpr double kNever = std::numeric_limits<double>::infinity();

  struct Turn {
    int number = 0;  // Moves played before it.
    std::int64_t priority = 0;
  };

  std::string id;
  go::Game start{{}, {}};
  std::vector<go::Game::Play> moves;  // All playable.
  std::vector<Turn> turns;            // In order, each once.
  engine::EngineSettings settings;
  ReplyParts parts;
  double first_report_seconds = kNever;
  double report_seconds = kNever;

  go::Position position_at(int turn) const;
};

struct Termination {
  std::optional<std::string> id;          // Empty for all queries.
  std::optional<std::vector<int>> turns;  // Sorted; empty for all turns.
  bool only_endless = false;              // Spares the queries that have a limit.

  bool covers(const Query& query, int turn) const;
};

struct Request {
  std::vector<std::string> replies;  // Due at once: an error, warnings or an action's echo.
  std::variant<std::monostate, Query, Termination> work;
};

// What a request is read against.
struct RequestContext {
  engine::EngineSettings defaults;
  bool warns_of_unused = true;
  bool has_human_net = false;
  std::optional<go::BoardSize> only_size;
  std::vector<backend::Model> models;  // For `query_models`.
};

// Takes any bytes. A bad request yields an error reply and no work, and a blank line neither.
Request parse_request(std::string_view line, const RequestContext& context);

}  // namespace kiai::protocol
