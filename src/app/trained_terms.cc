#include "app/trained_terms.h"

#include "base/options/config_file.h"
#include "base/options/options.h"
#include "net/formats/net_file.h"

namespace kiai::app {
namespace {

// Self-play's usual rules have no name. They count plain area, as all of these do.
go::Rules nearest_named_rules(const go::Rules& rules) {
  if (!rules.is_plain()) return rules;
  go::Rules nearest = go::named_rules("chinese").value();
  for (const char* name : {"new-zealand", "aga", "tromp-taylor", "chinese-kgs"}) {
    const go::Rules named = go::named_rules(name).value();
    if (named.ko == rules.ko && named.suicide == rules.suicide) nearest = named;
  }
  nearest.komi = rules.komi;
  return nearest;
}

}  // namespace

std::optional<NetChoice::Terms> trained_terms(const net::Metadata& provenance) {
  const auto recipe = provenance.find("recipe");
  if (recipe == provenance.end()) return std::nullopt;
  NetChoice::Terms terms{};
  Options options;
  go::declare_board_size(options, terms.size);
  go::declare_ruleset(options, terms.rules);
  try {
    const Settings settings = parse_config(recipe->second);
    for (const Option& option : options.all()) {
      if (settings.contains(option.name)) options.set(option.name, settings.at(option.name));
    }
  } catch (const Error&) {
    return std::nullopt;  // The net itself may still be sound.
  }
  return terms;
}

std::optional<NetChoice::Terms> playable_terms(const Path& net) {
  std::optional<NetChoice::Terms> terms =
      trained_terms(net::peek_metadata(net, net::kNetFormat.name));
  if (terms) terms->rules = nearest_named_rules(terms->rules);
  return terms;
}

}  // namespace kiai::app
