#include "web_api/dashboard/dashboard.h"

#include <algorithm>
#include <limits>

#include "base/log.h"
#include "base/text/json.h"

namespace kiai::web_api {
namespace {

constexpr std::uintmax_t kMaxResultsBytes = 4 << 20;
constexpr Range<std::int64_t> kAnyCount{0, std::numeric_limits<std::int64_t>::max()};

// Null if there is no such file, or it is another program's.
WebJson read_experiment_file(const Path& root, const Path& relative, const char* format) {
  try {
    const Path file = file_within(root, relative);
    if (!std::filesystem::is_regular_file(file)) return nullptr;
    const std::string text = read_file(file, kMaxResultsBytes);
    if (is_nested_too_deeply(text)) return nullptr;
    WebJson json = WebJson::parse(text, nullptr, /*allow_exceptions=*/false);
    return json.is_object() && json["format"] == format && json["version"] == 1 ? json : nullptr;
  } catch (const std::exception&) {
    return nullptr;
  }
}

}  // namespace

Dashboard::Dashboard(const Path& root, RunAdvisor advisor)
    : root_(absolute_path(root) / "."), advisor_(std::move(advisor)) {}

std::shared_ptr<const RunListing> Dashboard::listing() {
  return listing_.get([&] {
    RunListing found = list_runs(root_);
    const std::scoped_lock lock(mutex_);
    for (const std::string& failure : found.failures) {
      if (logged_failures_.insert(failure).second) log_line(failure);
    }
    return found;
  });
}

RunView& Dashboard::run(const std::string& name) {
  if (!std::ranges::binary_search(listing()->runs, name))
    throw http::NotFound("there is no such run");
  const std::scoped_lock lock(mutex_);
  return runs_.try_emplace(name, root_ / name, advisor_).first->second;
}

// An experiment's run lies in EXPERIMENT/variants/FOLDER/seed-N. FOLDER has lost the punctuation of
// the variant's name, but the record beside the run has it.
RunTitle Dashboard::title_of(const std::string& name) const {
  WebJson trial = read_experiment_file(root_, name + ".json", "kiai-trial");
  if (!trial["variant"].is_string()) return {name, name};
  const std::string experiment =
      Path(name).parent_path().parent_path().parent_path().generic_string();
  const std::string group =
      (experiment.empty() ? "" : experiment + ": ") + trial["variant"].get<std::string>();
  std::string seed = Path(name).filename().string();
  std::ranges::replace(seed, '-', ' ');
  return {group + ", " + seed, group};
}

WebJson Dashboard::describe_all() {
  const std::shared_ptr<const RunListing> found = listing();
  WebJson runs = WebJson::array();
  for (const std::string& name : found->runs) {
    const RunTitle title = title_of(name);
    runs.push_back({{"name", name}, {"title", title.own}, {"group", title.group}});
    try {
      runs.back()["summary"] = run(name).summary();
    } catch (const Error&) {
      runs.back()["summary"] = nullptr;  // Its own page says why.
    }
  }
  WebJson experiments = WebJson::array();
  for (const std::string& name : found->experiments) {
    WebJson results = read_experiment_file(root_, Path(name) / "results.json", "kiai-experiment");
    if (results["variants"].is_array())
      experiments.push_back({{"name", name}, {"variants", std::move(results["variants"])}});
  }
  return {{"title", root_.lexically_normal().parent_path().filename().string()},
          {"runs", std::move(runs)},
          {"experiments", std::move(experiments)}};
}

WebJson Dashboard::snapshot() {
  listing_.expire();
  WebJson json = run("").snapshot();
  json["listing"] = describe_all();
  return json;
}

http::Routes Dashboard::routes() {
  http::Routes routes;
  routes["GET /api/runs"] = [this](const http::WebRequest& /*request*/) {
    return http::WebReply{*all_text_.get([&] { return dump_json(describe_all()); })};
  };
  routes["GET /api/run"] = [this](const http::WebRequest& request) {
    return http::WebReply{run(request.text("run")).overview()};
  };
  routes["GET /api/run/games"] = [this](const http::WebRequest& request) {
    return http::WebReply{run(request.text("run")).games()};
  };
  routes["GET /api/run/openings"] = [this](const http::WebRequest& request) {
    return http::WebReply{run(request.text("run")).openings()};
  };
  routes["GET /api/run/contributor"] = [this](const http::WebRequest& request) {
    return json_reply(run(request.text("run")).contributor(request.text("name")));
  };
  routes["GET /api/run/nets"] = [this](const http::WebRequest& request) {
    return json_reply(
        run(request.text("run"))
            .nets(request.integer("page", kAnyCount), request.text("rated") == "true"));
  };
  routes["GET /api/run/net"] = [this](const http::WebRequest& request) {
    return http::WebReply{
        .download = run(request.text("run")).net_file(request.integer("number", kAnyCount))};
  };
  routes["GET /api/run/chunks"] = [this](const http::WebRequest& request) {
    return json_reply(run(request.text("run")).chunks(request.integer("number", kAnyCount)));
  };
  routes["GET /api/run/chunk"] = [this](const http::WebRequest& request) {
    return http::WebReply{
        .download = run(request.text("run")).chunk_file(request.integer("number", kAnyCount))};
  };
  routes["GET /api/run/sgf"] = [this](const http::WebRequest& request) {
    const Path file = run(request.text("run")).chunk_file(request.integer("number", kAnyCount));
    // Anyone may ask, and this must not take all the host's cores.
    const std::scoped_lock lock(converting_);
    return http::WebReply{
        .body = sgf_collection_of(data::decode_chunk(read_file(file, data::kMaxChunkBytes)).games),
        .type = "application/x-go-sgf",
        .headers = {
            {"Content-Disposition", "attachment; filename=" + file.stem().string() + ".sgf"}}};
  };
  return routes;
}

}  // namespace kiai::web_api
