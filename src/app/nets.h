// The nets that the app may search with. Its host knows where they are.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "go/rules/rules.h"
#include "search/pool/analysis.h"

namespace kiai::app {

// A loaded net. Copies share it, and keep it alive.
struct Engine {
  std::string id;        // One that stays with these weights, where "the newest" would not.
  std::string name;      // As the user chose it.
  std::string identity;  // As net::net_identity gives it.
  std::shared_ptr<search::AnalysisPool> pool;
  std::optional<backend::Model> human;
  bool is_built_in = false;

  bool has_score() const { return pool->model().codec->traits().has_score; }
};

struct NetChoice {
  // The game that a run's net was trained on.
  struct Terms {
    go::BoardSize size;
    go::Rules rules;
  };

  std::string id;
  std::string name;
  std::optional<Terms> terms;
};

class Nets {
 public:
  Nets() = default;
  Nets(const Nets&) = delete;
  Nets& operator=(const Nets&) = delete;
  virtual ~Nets() = default;

  virtual std::vector<NetChoice> choices() = 0;
  // It is called often, so it keeps what it has loaded. Throws UsageError for an unknown id.
  virtual Engine load(const std::string& id) = 0;

  // The id of the net that analyses, and that a new game is played against at first.
  virtual std::string chosen() = 0;
  virtual void choose(const std::string& id) = 0;
};

}  // namespace kiai::app
