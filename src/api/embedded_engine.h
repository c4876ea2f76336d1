// The C++ side of a kiai_engine. Its methods throw, and kiai.cc turns that into a status.
#pragma once

#include <atomic>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "api/kiai.h"
#include "backend/config.h"
#include "engine/engine_nets.h"
#include "engine/komi_warning.h"
#include "go/rules/game.h"
#include "search/pool/analysis.h"

namespace kiai::api {

struct EmbeddedSetup {
  // Each is NAME=VALUE.
  explicit EmbeddedSetup(const std::vector<std::string>& assignments);

  backend::BackendConfig backend;
  int cache_megabytes = 256;
  search::PoolLayout layout;
  search::AnalysisSettings analysis;
};

class EmbeddedEngine {
 public:
  EmbeddedEngine(const EmbeddedSetup& setup, const std::string& net_name);

  void new_game(go::BoardSize size, std::string_view rules, float komi);
  void load_game(std::string_view bytes);
  void set_stones(std::span<const std::int8_t> stones, int to_move);
  void play(int color, int move);
  void undo();
  kiai_position position() const;

  kiai_evaluation evaluate();
  // `should_stop` is shown what there is so far.
  kiai_report search(std::int64_t visits, double seconds,
                     const std::function<bool(const kiai_report&)>& should_stop);
  void cancel() { is_cancelled_ = true; }

 private:
  void take(go::Game game);
  void warn_of_komi();
  kiai_report report() const;

  search::AnalysisSettings settings_;
  engine::EngineNets nets_;
  search::AnalysisPool pool_;
  search::Analysis analysis_{pool_};
  go::Game game_;
  engine::KomiWarning komi_warning_;
  std::atomic<bool> is_cancelled_ = false;
};

}  // namespace kiai::api
