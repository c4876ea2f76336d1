#include <fmt/format.h>

#include <algorithm>
#include <cstdint>

#include "backend/factory.h"
#include "base/error.h"
#include "base/log.h"
#include "base/random.h"
#include "cli/command.h"
#include "go/records/sgf/writer.h"
#include "go/rules/katago_rules.h"
#include "match/sgf_folder.h"
#include "net/model/named_nets.h"
#include "play/even_openings.h"

namespace kiai::cli {
namespace {

class BookCommand final : public Command {
 public:
  void declare(Options& options) override {
    options.add_argument("DIR", folder_, "The folder that gets an SGF file for each opening");
    params_.declare(options, "");
    options.add_or_auto("seed", seed_, INT64_MAX, "Seed of the openings; auto draws one");
    options.begin_group("Board and rules");
    go::declare_board_size(options, size_);
    go::declare_ruleset(options, rules_);
    options.begin_group("Net and device");
    net::declare_net(options, net_);
    backend_config_.declare(options);
  }

  void run(const Invocation& /*invocation*/) override {
    go::require_consistent(rules_);
    const std::vector<play::JudgedOpening> openings = find_openings();
    match::SgfFolder folder(folder_);
    for (const play::JudgedOpening& opening : openings) {
      go::Game game(size_, rules_);
      for (const go::Move move : opening.moves) game.play(game.position().to_move(), move);
      folder.add(go::write_sgf(game));
    }
    log_line(fmt::format("Wrote {} openings to {}", openings.size(), folder_));
  }

 private:
  std::vector<play::JudgedOpening> find_openings() const {
    const net::Net net = net::load_named_net(net_);
    const std::unique_ptr<backend::Backend> backend =
        backend::make_backend(backend_config_, {&net.graph});
    const backend::Model model = backend::Model::load(*backend, net);
    Random random(seed_ ? *seed_ : fresh_seed());
    auto openings = play::OpeningFinder(model, size_, rules_, params_).find(model.net, random);
    const auto even = std::ranges::count_if(openings, &play::JudgedOpening::is_even);
    if (even == params_.count) return openings;
    throw Error(fmt::format(
        "the net finds only {} of {} even openings; give a fairer --komi, or raise --margin, "
        "--moves or --temperature",
        even, params_.count));
  }

  std::string folder_;
  std::string net_ = net::kBuiltInNet;
  go::BoardSize size_;
  go::Rules rules_;
  play::EvenOpeningParams params_;
  std::optional<std::int64_t> seed_;
  backend::BackendConfig backend_config_;
};

}  // namespace

std::unique_ptr<Command> make_book_command() { return std::make_unique<BookCommand>(); }

}  // namespace kiai::cli
