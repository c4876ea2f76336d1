#include "protocol/gtp/stream_request.h"

#include <algorithm>
#include <array>
#include <ranges>

#include "base/text/text.h"
#include "go/notation.h"
#include "protocol/move_filters.h"

namespace kiai::protocol {
namespace {

struct InfoSwitch {
  std::string_view key;
  bool InfoFormat::* field;
};

constexpr auto kInfoSwitches = std::to_array<InfoSwitch>({
    {"rootInfo", &InfoFormat::root_info},
    {"ownership", &InfoFormat::ownership},
    {"ownershipStdev", &InfoFormat::ownership_stdev},
    {"movesOwnership", &InfoFormat::move_ownership},
    {"movesOwnershipStdev", &InfoFormat::move_ownership_stdev},
    {"pvVisits", &InfoFormat::variation_visits},
    {"pvEdgeVisits", &InfoFormat::variation_edge_visits},
    {"noResultValue", &InfoFormat::no_result},
});

// An interval of 0 asks for no reports.
double interval_argument(const GtpCall& call, int index) {
  const double centiseconds = call.number(index);
  if (centiseconds < 0) call.reject(index, "centiseconds from 0");
  return centiseconds > 0 ? std::max(centiseconds, 1.0) / 100 : search::kForever;
}

// Adds the moves of "A1,B2" or of the rectangle "A1:C3". Leela Zero also lets "resign" be listed.
bool add_listed_moves(std::string_view item, go::BoardSize size, std::vector<go::Move>& moves) {
  if (item.empty() || to_lower(item) == "resign") return true;
  const std::size_t colon = item.find(':');
  const std::optional<go::Move> first = go::parse_move(item.substr(0, colon), size);
  if (colon == std::string_view::npos) {
    if (first) moves.push_back(*first);
    return first.has_value();
  }
  const std::optional<go::Move> last = go::parse_move(item.substr(colon + 1), size);
  if (first.value_or(go::kPass) == go::kPass || last.value_or(go::kPass) == go::kPass) return false;
  for (const go::Point point : go::rectangle_points(size, *first, *last)) moves.push_back(point);
  return true;
}

// avoid|allow COLOR MOVES DEPTH, from `index` on.
search::MoveFilter filter_argument(const GtpCall& call, int index) {
  search::MoveFilter filter{.color = call.color(index + 1), .only = call.word(index) == "allow"};
  for (const auto item : std::views::split(call.word(index + 2), ',')) {
    if (!add_listed_moves({item.begin(), item.end()}, call.session.position().size(),
                          filter.moves)) {
      call.reject(index + 2, "points of the board with commas between them");
    }
  }
  std::ranges::sort(filter.moves);
  filter.moves.erase(std::ranges::unique(filter.moves).begin(), filter.moves.end());
  filter.until_depth = call.count(index + 3);
  if (filter.until_depth < 1) call.reject(index + 3, "a depth from 1");
  return filter;
}

// Returns how many words it took.
int read_stream_key(const GtpCall& call, int index, StreamRequest& request) {
  const std::string_view key = call.word(index);
  const auto* const found = std::ranges::find(kInfoSwitches, key, &InfoSwitch::key);
  if (key == "avoid" || key == "allow") {
    request.search.filters.push_back(filter_argument(call, index));
    if (request.format.is_katago && allows_twice(request.search.filters)) {
      call.reject(index, "one allow for each colour, with commas between its points");
    }
    return 4;
  }
  if (key == "interval") {
    request.search.watcher.interval = interval_argument(call, index + 1);
  } else if (key == "minmoves") {
    request.format.min_moves = call.count(index + 1);
  } else if (key == "maxmoves") {
    request.format.max_moves = call.count(index + 1);
  } else if (request.format.is_katago && found != kInfoSwitches.end()) {
    request.format.*found->field = call.flag(index + 1);
  } else {
    call.reject(index, "a key such as interval, minmoves, avoid or allow");
  }
  return 2;
}

}  // namespace

StreamRequest parse_stream_request(const GtpCall& call, bool is_katago) {
  StreamRequest request;
  request.format.is_katago = is_katago;
  request.search.color = call.session.position().to_move();
  search::SearchWatcher& watcher = request.search.watcher;
  for (int index = 0; index < call.size();) {
    if (go::parse_color(call.word(index))) {
      request.search.color = call.color(index++);
    } else if (parse_number<double>(call.word(index))) {
      watcher.interval = interval_argument(call, index++);
    } else {
      index += read_stream_key(call, index, request);
    }
  }
  const InfoFormat& format = request.format;
  watcher.options = {.variation_length = call.session.settings().engine.variation_length,
                     .ownership = format.ownership || format.ownership_stdev,
                     .move_ownership = format.move_ownership || format.move_ownership_stdev};
  return request;
}

}  // namespace kiai::protocol
