#include "web_api/dashboard/run_openings.h"

#include <algorithm>

#include "app/trained_terms.h"
#include "backend/factory.h"
#include "backend/model.h"
#include "web_api/dashboard/run_files.h"

namespace kiai::web_api {
namespace {

constexpr std::size_t kGenerationsShown = 6;

// The first, the last, and between them those at or after powers of two: openings change most at
// the start of a run, and this choice seldom changes.
std::vector<const data::NetEntry*> generations_among(std::span<const data::NetEntry> nets) {
  std::vector<const data::NetEntry*> chosen;
  std::int64_t next = 0;
  for (const data::NetEntry& net : nets) {
    if (net.number < next && &net != &nets.back()) continue;
    chosen.push_back(&net);
    while (next <= net.number) next = std::max<std::int64_t>(2 * next, 1);
  }
  if (chosen.size() > kGenerationsShown) {
    chosen.erase(chosen.begin() + 1, chosen.end() - (kGenerationsShown - 1));
  }
  return chosen;
}

// On the board and with the komi that the net was trained for.
WebJson opening_of(const Path& file, const data::NetEntry& entry) {
  net::Net net = net::read_net(file);
  const auto [size, rules] = app::trained_terms(net.provenance).value_or(app::NetChoice::Terms());
  const std::unique_ptr<backend::Backend> backend =
      backend::make_backend({.kind = backend::BackendKind::kCpu});
  const backend::RawOutput output =
      backend::evaluate_raw(backend::Model::load(*backend, net), go::Position(size, rules));
  return {{"net", entry.number},
          {"games", entry.games},
          {"width", size.width},
          {"height", size.height},
          {"policy", app::rounded_json(std::span(output.policy).first(size.area()), 4)}};
}

}  // namespace

WebJson RunOpenings::of(std::span<const data::NetEntry> nets) {
  WebJson json = WebJson::array();
  std::map<std::string, WebJson> used;
  for (const data::NetEntry* net : generations_among(nets)) {
    const auto known = openings_.find(net->sha256);
    try {
      WebJson opening = known != openings_.end()
                            ? known->second
                            : opening_of(file_within(directory_, net->file()), *net);
      json.push_back(opening);
      used[net->sha256] = std::move(opening);
    } catch (const Error&) {
      continue;  // The disk limit has removed it.
    }
  }
  openings_ = std::move(used);
  return json;
}

}  // namespace kiai::web_api
