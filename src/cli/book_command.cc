#include <fmt/format.h>

#include <algorithm>
#include <cstdint>

#include "backend/factory.h"
#include "base/error.h"
#include "base/log.h"
#include "base/random.h"
#include "cli/command.h"
#include "engine/named_nets.h"
#include "go/katago_rules.h"
#include "go/sgf_writer.h"
#include "play/even_openings.h"
#include "play/sgf_folder.h"

namespace kiai {
namespace {

class BookCommand final : public Command {
 public:
  void declare(Options& options) override {
    options.add_argument("DIR", folder_, "Gets an SGF file for each opening, beside what is there");
    declare_net(options, net_);
    declare_board_size(options, size_);
    declare_ruleset(options, rules_);
    params_.declare(options, "");
    options.add("seed", seed_, {0, INT64_MAX}, "Seed of the openings; 0 for a random one");
    backend_config_.declare(options);
  }

  void run(const Invocation& /*invocation*/) override {
    require_consistent(rules_);
    const std::vector<JudgedOpening> openings = find_openings();
    SgfFolder folder(folder_);
    for (const JudgedOpening& opening : openings) {
      Game game(size_, rules_);
      for (const Move move : opening.moves) game.play(game.position().to_move(), move);
      folder.add(write_sgf(game));
    }
    log_line(fmt::format("Wrote {} openings to {}", openings.size(), folder_));
  }

 private:
  std::vector<JudgedOpening> find_openings() const {
    const Net net = load_named_net(net_, size_);
    const std::unique_ptr<Backend> backend = make_backend(backend_config_, {&net.graph});
    const Model model = Model::load(*backend, net);
    Random random(seed_ != 0 ? seed_ : fresh_seed());
    auto openings = OpeningFinder(model, size_, rules_, params_).find(model.net, random);
    const auto even = std::ranges::count_if(openings, &JudgedOpening::is_even);
    if (even == params_.count) return openings;
    throw Error(fmt::format(
        "the net finds only {} of {} even openings; give a fairer --komi, or raise --margin, "
        "--moves or --temperature",
        even, params_.count));
  }

  std::string folder_;
  std::string net_ = kBuiltInNet;
  BoardSize size_;
  Rules rules_;
  EvenOpeningParams params_;
  std::int64_t seed_ = 0;
  BackendConfig backend_config_;
};

}  // namespace

std::unique_ptr<Command> make_book_command() { return std::make_unique<BookCommand>(); }

}  // namespace kiai
