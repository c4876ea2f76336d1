#include "app/app.h"

#include "app/learning.h"
#include "app/library_calls.h"
#include "app/match/matches.h"
#include "app/study/edit_calls.h"
#include "app/study/life_questions.h"
#include "app/study/study.h"
#include "base/log.h"

namespace kiai::app {
namespace {

constexpr double kSecondsBetweenIndexSaves = 20;

Json nets_json(Nets& nets) {
  Json choices = Json::array();
  for (const NetChoice& net : nets.choices()) {
    choices.push_back({{"id", net.id}, {"name", net.name}, {"terms", nullptr}});
    if (!net.terms) continue;
    choices.back()["terms"] = {{"width", net.terms->size.width},
                               {"height", net.terms->size.height},
                               {"komi", net.terms->rules.komi},
                               {"rules", go::format_rules(net.terms->rules)}};
  }
  return {{"choices", std::move(choices)}, {"chosen", nets.chosen()}};
}

}  // namespace

struct App::Parts {
  Parts(const Path& folder, Nets& nets)
      : library(folder),
        findings(library),
        reviews(library, findings, nets),
        study(library, findings, reviews, nets),
        life(library),
        matches(library, coach, nets),
        learning(library, reviews, coach, nets) {
    for (Calls more : {library_calls(library, findings, reviews), edit_calls(library),
                       study.calls(), life.calls(), matches.calls(), learning.calls()}) {
      calls.merge(more);
    }
    calls["nets/list"] = [&nets](const Request& /*request*/) { return nets_json(nets); };
    calls["nets/choose"] = [&nets](const Request& request) {
      nets.choose(request["id"].get<std::string>());
      return nets_json(nets);
    };
  }

  // Neither of these is worth a user's attention if it fails, as no game is lost.
  void tidy_library() {
    since_tidying = {};
    is_tidy = true;
    try {
      library.empty_trash();
      library.save_index();
    } catch (const Error& error) {
      log_line(error.what());
    }
  }

  library::Library library;
  Findings findings;
  Coach coach;
  Reviews reviews;
  Study study;
  LifeQuestions life;
  Matches matches;
  Learning learning;
  Calls calls;
  Stopwatch since_tidying;
  bool is_tidy = true;
};

App::App(const Path& library, Nets& nets) : parts_(std::make_unique<Parts>(library, nets)) {}

App::~App() {
  parts_->findings.save();
  if (!parts_->is_tidy) parts_->tidy_library();
}

std::vector<std::string> App::call_names() const {
  std::vector<std::string> names;
  names.reserve(parts_->calls.size());
  for (const auto& [name, answer] : parts_->calls) names.push_back(name);
  return names;
}

std::string App::call(const std::string& name, std::string_view arguments, std::string_view bytes) {
  const auto found = parts_->calls.find(name);
  if (found == parts_->calls.end()) throw UsageError("there is no such call");
  if (is_nested_too_deeply(arguments)) throw UsageError("the request is nested too deeply");
  parts_->is_tidy = false;
  try {
    return dump_json(found->second({Json::parse(arguments), bytes}));
  } catch (const Json::exception& error) {
    throw UsageError(std::string("the request is malformed: ") + error.what());
  }
}

// What a person is waiting for comes first, and has the machine to itself.
bool App::work(Seconds patience) {
  Parts& parts = *parts_;
  parts.findings.save_if_due();
  if (parts.coach.work(patience) || parts.matches.work() || parts.life.work() ||
      parts.study.work_on_first_looks(patience)) {
    return true;
  }
  if (!parts.is_tidy && parts.since_tidying.seconds() > kSecondsBetweenIndexSaves)
    parts.tidy_library();
  const bool is_reviewing = parts.reviews.work(patience);
  if (parts.study.deepen(is_reviewing ? Seconds(0) : patience) || is_reviewing) return true;
  parts.findings.save();
  return false;
}

}  // namespace kiai::app
