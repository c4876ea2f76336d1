#include "hosting/protocol/job_settings.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/error.h"
#include "base/options/config_file.h"
#include "base/text/utf8.h"

namespace kiai::hosting {
namespace {

constexpr int kMostJobVisits = 10'001;

Options options_of(selfplay::SelfPlayParams& params) {
  Options options;
  go::declare_board_size(options, params.size);
  params.declare(options);
  options.remove("rules");  // Its parts say all.
  options.add_flag("count-by-rules", params.counts_by_rules, "Count games as KataGo does");
  return options;
}

void require_no_file(const selfplay::SelfPlayParams& params) {
  if (!params.start.book.is_folder()) return;
  throw UsageError("a hosted run cannot send its workers a folder of openings; use --book self");
}

}  // namespace

JobSettings job_settings_for(const selfplay::SelfPlayParams& params, int least_simulations,
                             int most_simulations, int rating_visits) {
  require_no_file(params);
  selfplay::SelfPlayParams shown = params;
  selfplay::SelfPlayParams usual;
  const Options defaults = options_of(usual);
  Options used = options_of(shown);
  for (const Option& option : defaults.all()) {
    if (used.find(option.name).show() == option.show()) used.remove(option.name);
  }
  return {.settings = used.to_toml(),
          .least_visits = 1 + std::min(least_simulations, params.effort.decided_simulations),
          .most_visits = 1 + most_simulations,
          .rating_visits = rating_visits};
}

selfplay::SelfPlayParams params_of(const JobSettings& terms) {
  for (const int visits : {terms.least_visits, terms.most_visits, terms.rating_visits}) {
    if (visits < 1 || visits > kMostJobVisits) throw UsageError("its searches are out of bounds");
  }
  selfplay::SelfPlayParams params{.is_audited = true};
  const Options options = options_of(params);
  for (const auto& [name, value] : parse_config(terms.settings)) {
    if (options.has(name) && options.find(name).parse(value)) continue;
    throw UsageError(fmt::format(
        "the run uses `{} = {}`, which this kiai does not know; install the newest release",
        one_line(name), one_line(value)));
  }
  require_no_file(params);
  params.check();
  return params;
}

go::BoardSize board_of(const JobSettings& terms) {
  go::BoardSize size = selfplay::SelfPlayParams().size;
  Options options;
  go::declare_board_size(options, size);
  for (const auto& [name, value] : parse_config(terms.settings)) {
    if (options.has(name)) options.set({{name, value}});
  }
  return size;
}

std::string all_settings(const JobSettings& terms) {
  selfplay::SelfPlayParams params = params_of(terms);
  return options_of(params).to_toml();
}

}  // namespace kiai::hosting
