#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>
#include <nlohmann/json.hpp>

#include "base/text/utf8.h"
#include "cli/command.h"
#include "net/model/named_nets.h"

namespace kiai::cli {
namespace {

nlohmann::ordered_json describe_net(const net::Net& net) {
  constexpr std::array kFamilies{"kiai", "Leela Zero", "KataGo", "SAI"};
  const net::NetTraits traits = net.codec->traits();
  const go::BoardSize board = traits.only_size.value_or(go::BoardSize{go::kMaxSide, go::kMaxSide});
  std::map<std::string_view, int> op_counts;
  for (const net::Op& op : net.graph.ops()) ++op_counts[net::name_of(op)];

  nlohmann::ordered_json facts;
  facts["family"] = kFamilies[static_cast<int>(traits.family)];
  facts["codec"] = net.codec->name();
  facts["parameters"] = net.graph.parameter_count();
  facts["ops"] = op_counts;
  facts["flops"] = static_cast<std::int64_t>(net.graph.flops(board));
  facts["largest_side"] = board.width;
  facts["any_size"] = !traits.only_size;
  facts["only_komi"] = nullptr;
  if (traits.only_komi) facts["only_komi"] = *traits.only_komi;
  facts["score"] = traits.has_score;
  facts["ownership"] = traits.has_ownership;
  facts["human_profiles"] = traits.takes_profile;
  facts["provenance"] = net.provenance;
  return facts;
}

void print_net_facts(const nlohmann::ordered_json& facts) {
  const auto row = [](std::string_view name, std::string_view value) {
    fmt::print("{:<15} {}\n", terminal_text(name), terminal_text(value));
  };
  const auto yes_or_no = [&](const char* key) { return facts[key] == true ? "yes" : "no"; };
  const std::string board = fmt::format("{0}x{0}", facts["largest_side"].get<int>());
  std::vector<std::string> ops;
  for (const auto& [name, count] : facts["ops"].items()) ops.push_back(count.dump() + " " + name);

  row("Family", facts["family"].get<std::string>());
  row("Parameters", format_count(facts["parameters"]));
  row("Ops", fmt::format("{}", fmt::join(ops, ", ")));
  row("Cost", fmt::format("{} operations on {}", format_count(facts["flops"]), board));
  row("Boards", facts["any_size"] == true ? "up to " + board : "only " + board);
  row("Komi", facts["only_komi"].is_null() ? "any" : "trained for " + facts["only_komi"].dump());
  row("Score", yes_or_no("score"));
  row("Ownership", yes_or_no("ownership"));
  row("Human profiles", yes_or_no("human_profiles"));
  for (const auto& [key, value] : facts["provenance"].items()) {
    row(key, fmt::format("{}", fmt::join(split_words(value.get_ref<const std::string&>()), " ")));
  }
}

class NetInfoCommand final : public Command {
 public:
  void declare(Options& options) override {
    options.add_argument(
        "FILE", name_,
        "A net's file, a name from `kiai net list`, builtin, builtin:9x9 or builtin:all");
    options.add_flag("json", json_, "Print JSON");
  }

  void run(const Invocation& /*invocation*/) override {
    const nlohmann::ordered_json facts = describe_net(net::load_named_net(name_));
    json_ ? fmt::print("{}\n", facts.dump(2)) : print_net_facts(facts);
  }

 private:
  std::string name_;
  bool json_ = false;
};

}  // namespace

std::unique_ptr<Command> make_net_info_command() { return std::make_unique<NetInfoCommand>(); }

}  // namespace kiai::cli
