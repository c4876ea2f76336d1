#include "fuzz/targets.h"

#include <algorithm>
#include <array>
#include <stdexcept>

#include "backend/factory.h"
#include "base/error.h"
#include "base/io/files.h"
#include "base/text/text.h"
#include "data/compression.h"
#include "data/import/leela_games.h"
#include "data/import/sgf_games.h"
#include "data/replay/rows.h"
#include "data/sample_games.h"
#include "experiment/plan.h"
#include "go/records/game_file.h"
#include "go/records/sgf/reader.h"
#include "go/records/sgf/writer.h"
#include "hosting/validator/audit.h"
#include "hosting/validator/game_check.h"
#include "library/game/marks.h"
#include "library/progress/summary.h"
#include "net/inputs/extended_codec.h"
#include "protocol/analysis/request.h"
#include "protocol/gtp/server.h"
#include "support/fake_backend.h"
#include "support/hosted_games.h"
#include "support/sai_nets.h"
#include "support/server_records.h"

namespace kiai::test {
namespace {

// What is read must survive being written.
bool feed_sgf(std::string_view bytes) {
  std::optional<go::Game> game;
  try {
    game = go::read_sgf(bytes, {});
  } catch (const Error&) {
    return false;
  }
  if (go::read_sgf(go::write_sgf(*game), {}).position().board().hash() !=
      game->position().board().hash()) {
    throw std::logic_error("the game changed when it was written");
  }
  return true;
}

std::vector<std::string> sgf_seeds() {
  return {"(;GM[1]FF[4]CA[UTF-8]SZ[9]KM[6.5]RU[Japanese];B[ee];W[dc](;B[]C[a\\]b];W[tt])(;B[aa]))",
          "\xEF\xBB\xBF(;SZ[7:5]HA[2]AB[aa:bb][cc]AW[dd]PL[W];W[ee];AE[aa];B[aa])(;SZ[19])",
          "(;CA[Shift_JIS]AP[foxwq]KM[375]PB[\x83\x5C]RU[Chinese];B[pd];W[dp])",
          read_file(KIAI_SOURCE_DIR "/tests/samples/library-v1.sgf", go::kMaxSgfBytes)};
}

// A review relies on the tree and the game having the same moves, and writes the tree out.
bool feed_game_file(std::string_view bytes) {
  std::optional<go::GameFile> file;
  try {
    file = go::read_game_file(bytes);
  } catch (const Error&) {
    return false;
  }
  const auto is_move = [](const go::Game::Step& step) {
    return std::holds_alternative<go::Game::Play>(step);
  };
  if (std::ranges::count_if(file->game.steps(), is_move) != std::ssize(file->tree.move_nodes())) {
    throw std::logic_error("the tree and the game have different moves");
  }
  const std::string sgf = file->tree.to_sgf();
  if (go::read_game_file(sgf).tree.to_sgf() != sgf) {
    throw std::logic_error("the tree changed when it was written");
  }
  const library::SavedGame game(std::move(*file));
  library::summarise(game);
  for (const go::SgfNode& node : game.tree().nodes) library::marks_of(node, game.size());
  if (game[game.node_count() - 1].fault.empty()) game.game_at(game.node_count() - 1);
  return true;
}

std::vector<std::string> gib_seeds() { return {gib_file(), gib_file("\xc0\xcc (9\xb4\xdc)", 3)}; }

std::vector<std::string> ngf_seeds() { return {ngf_file(), ngf_file("흑 1.5집 승", 2)}; }

std::vector<std::string> ugf_seeds() {
  return {ugf_file(), ugf_file("2,0.50", "DD,B1,0,0\nPP,B1,0,0\n")};
}

struct FuzzedJob {
  HostedNet net;
  hosting::Job job;
  selfplay::SelfPlayParams params = hosting::params_of(job.terms);
};

// By whether their games are counted by the rules.
const std::array<FuzzedJob, 2>& fuzzed_jobs() {
  static const std::array jobs{
      FuzzedJob{HostedNet::random(1), {.id = 1, .games = 10, .terms = hosted_plan().terms}},
      FuzzedJob{HostedNet::extended(1), {.id = 1, .games = 10, .terms = japanese_plan().terms}}};
  return jobs;
}

// A validator's work, on bytes that are already inflated.
bool feed_upload(std::string_view bytes) {
  Random random(1);
  hosting::Upload upload;
  try {
    upload = hosting::unpack_upload(data::compress(bytes));
  } catch (const Error&) {
    return false;
  }
  for (const data::GameRecord& game : upload.games) {
    const FuzzedJob& known = fuzzed_jobs()[game.is_counted_by_rules ? 1 : 0];
    if (!hosting::find_forgery(game, known.job, known.params).empty()) return false;
    const auto models = [&](const std::string& /*hash*/) { return &known.net.model; };
    hosting::audit_game(game, known.job, known.params, models, random);
    data::write_sgf_game(game);
  }
  return true;
}

std::vector<std::string> upload_seeds() {
  std::vector<std::string> seeds;
  for (const FuzzedJob& known : fuzzed_jobs()) {
    const hosting::Upload upload{{"ann", "1", 1}, play_job(known.job, known.net, 1)};
    seeds.push_back(
        data::decompress(hosting::pack_upload(upload), hosting::kMaxUnpackedUploadBytes));
  }
  return seeds;
}

// Those that reach files, or that could make a search long, are left to the unit tests.
bool is_safe_gtp(std::string_view commands) {
  std::string text = to_lower(commands);
  std::erase_if(text, [](char c) { return c < 'a' || c > 'z'; });
  return std::ranges::none_of(
      std::array{"sgf", "param", "setoption", "benchmark"},
      [&](const char* word) { return text.find(word) != std::string::npos; });
}

bool feed_gtp(std::string_view bytes) {
  if (!is_safe_gtp(bytes)) return false;
  static FakeBackend backend;
  static search::AnalysisPool pool({&backend, fake_net(), net::native::codec()}, {.threads = 1});
  engine::PlaySettings settings{.size = {5, 5}, .quiet = true};
  settings.engine.visits = 3;
  settings.engine.seed = 1;
  engine::Session session(pool, settings);
  return protocol::serve_gtp(session, bytes).find("\n?") == std::string::npos;
}

std::vector<std::string> gtp_seeds() {
  return {
      "1 boardsize 7\nkomi 6.5\nfixed_handicap 2\nplay w D4\ngenmove b\nundo\nshowboard\nquit\n",
      "kata-set-rules japanese\nkata-set-rule tax ALL\nplay b pass\nplay w pass\nfinal_score\n"
      "final_status_list dead\nkgs-genmove_cleanup b\nkata-get-rules\nkgs-game_over\n",
      "rectangular_boardsize 4 3\nset_free_handicap A1 B2\nkata-raw-nn 0\nis_legal w C1\n"
      "lz-analyze w 10 avoid w A2,pass 2\nkata-genmove_analyze w ownership true pvVisits true\n",
      "kgs-time_settings byoyomi 10 5 3\ntime_left b 5 0\nkata-time_settings fischer 9 1\n"
      "set_position b A1 w B2\nkata-search b\nlist_stones b\ncaptures w\nclear_board\n"
      "place_free_handicap 3\ntime_settings 0 1 1\nkgs-rules aga\nmove_history\n"};
}

bool feed_json(std::string_view bytes) {
  const protocol::Request request = protocol::parse_request(bytes, {});
  if (const auto* query = std::get_if<protocol::Query>(&request.work)) {
    if (!query->turns.empty()) query->position_at(query->turns.back().number);
  }
  return !std::holds_alternative<std::monostate>(request.work);
}

std::vector<std::string> json_seeds() {
  return {R"json({"id":"a","moves":[["B","C3"],["W","(1,2)"],["B","pass"]],"rules":"japanese",)json"
          R"("boardXSize":9,"boardYSize":7,"komi":6.5,"analyzeTurns":[0,3],"priorities":[1,-2],)"
          R"("initialStones":[["B","A1"]],"initialPlayer":"B","whiteHandicapBonus":"N-1"})",
          R"({"id":"b","moves":[],"rules":{"ko":"SIMPLE","scoring":"AREA","tax":"SEKI"},)"
          R"("boardXSize":19,"boardYSize":19,"maxVisits":9,"includeOwnership":true,)"
          R"("avoidMoves":[{"player":"B","moves":["Q4"],"untilDepth":2}],)"
          R"("reportDuringSearchEvery":0.1,"overrideSettings":{"wideRootNoise":0.1}})",
          R"({"id":"c","action":"terminate","terminateId":"a","turnNumbers":[1]})"};
}

// A net that loads must also run.
bool feed_net(std::string_view bytes) {
  constexpr double kMostFlops = 1e6;
  // Damaged weights may load, and be refused only when their outputs overflow.
  try {
    const net::Net net = net::decode_net(bytes);
    const go::BoardSize size = net.codec->traits().only_size.value_or(go::BoardSize{3, 2});
    if (net.graph.flops(size) < kMostFlops) {
      const std::unique_ptr<backend::Backend> backend =
          backend::make_backend({.kind = backend::BackendKind::kReference});
      backend::evaluate_raw(backend::Model::load(*backend, net), {size, {}});
    }
  } catch (const Error&) {
    return false;
  }
  return true;
}

std::vector<std::string> net_seeds() {
  const std::string leela = leela_net_file({.side = 2, .channels = 1, .value_width = 2});
  const std::string transformer = katago_net_file({.version = 17, .blocks = "l(rf)"});
  const std::string sai =
      sai_net_file({.version = 49, .inputs = 10, .head = 'V', .side = 2, .channels = 1});
  return {leela,
          sai,
          sai_net_file({.side = 2, .channels = 1}),
          net::encode_net(net::decode_net(sai)),
          gzipped(leela),
          katago_net_file({.binary = false, .blocks = "g"}),
          katago_net_file({.version = 15, .blocks = "(o)", .has_metadata = true}),
          transformer,
          net::encode_net(net::decode_net(leela)),
          net::encode_net(net::decode_net(transformer))};
}

// A game that is imported must survive being stored, and be fit to train on.
void require_trainable(const data::GameRecord& game) {
  try {
    if (data::decode_chunk(data::encode_chunk({.games = {game}})).games.at(0) != game)
      throw Error("changed");
    data::Rows{.size = game.size}.append(game);
  } catch (const Error& error) {
    throw std::logic_error(error.what());
  }
}

bool feed_games(std::string_view bytes) {
  bool has_skipped = false;
  const data::GameSink sink{require_trainable,
                            [&](std::string_view /*cause*/) { has_skipped = true; }};
  try {
    if (data::is_leela_data(bytes)) {
      data::read_leela_games(bytes, {}, sink);
    } else {
      data::read_sgf_games(bytes, {}, sink);
    }
  } catch (const Error&) {
    return false;
  }
  return !has_skipped;
}

std::vector<std::string> games_seeds() {
  return {data::write_leela_game(sample_game()) + data::write_leela_game(sample_game(9)),
          "(;SZ[5]KM[0.5]RU[Chinese]RE[W+R]AB[aa][bb];W[cc](;B[]C[a\\]b])(;B[dd]))\n"
          "(;CA[Shift_JIS]SZ[3]KM[7]RE[B+2]PB[\x83\x5C];B[bb];W[];B[])"};
}

// What a trainer and an export do with a chunk, on bytes that are already inflated.
bool feed_chunk(std::string_view bytes) {
  try {
    const data::Chunk chunk = data::decode_chunk(data::compress(bytes));
    if (data::decode_chunk(data::encode_chunk(chunk)) != chunk) {
      throw std::logic_error("the chunk changed when it was written");
    }
    for (const data::GameRecord& game : chunk.games) {
      data::Rows{game.size, data::RowLayout(net::extended::codec())}.append(game);
      data::write_sgf_game(game);
    }
  } catch (const Error&) {
    return false;
  }
  return true;
}

std::vector<std::string> chunk_seeds() {
  return {data::decompress(data::encode_chunk(sample_chunk()), data::kMaxChunkBytes),
          data::decompress(data::encode_chunk({.games = {labelled_game(), sample_game()}}),
                           data::kMaxChunkBytes)};
}

bool feed_experiment(std::string_view bytes) {
  try {
    experiment::ExperimentPlan::parse(bytes);
  } catch (const UsageError&) {
    return false;
  }
  return true;
}

std::vector<std::string> experiment_seeds() {
  return {
      "version = 1\nseeds = [1, 2]\n[base]\nsize = '5x7'\nsteps = 1e3\n[variants.plain]\n"
      "[variants.'no decay']\nweight_decay = 0\n[rating]\ngames = 8\nanchors = ['builtin']\n"};
}

}  // namespace

std::span<const FuzzTarget> fuzz_targets() {
  static constexpr std::array<FuzzTarget, 12> kTargets{
      {{"sgf", feed_sgf, sgf_seeds},
       {"tree", feed_game_file, sgf_seeds},
       {"gib", feed_game_file, gib_seeds},
       {"ngf", feed_game_file, ngf_seeds},
       {"ugf", feed_game_file, ugf_seeds},
       {"upload", feed_upload, upload_seeds},
       {"gtp", feed_gtp, gtp_seeds},
       {"json", feed_json, json_seeds},
       {"net", feed_net, net_seeds},
       {"games", feed_games, games_seeds},
       {"chunk", feed_chunk, chunk_seeds},
       {"experiment", feed_experiment, experiment_seeds}}};
  return kTargets;
}

}  // namespace kiai::test
