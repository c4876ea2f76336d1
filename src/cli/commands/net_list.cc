#include <fmt/format.h>

#include <algorithm>
#include <cstdio>
#include <set>

#include "base/error.h"
#include "base/log.h"
#include "base/text/utf8.h"
#include "cli/command.h"
#include "cli/published_list.h"
#include "net/model/named_nets.h"
#include "net/store/default_net.h"
#include "net/store/installed_nets.h"

namespace kiai::cli {
namespace {

// A default that is gone must not keep the user from finding another.
std::string default_net_if_sound() {
  try {
    return net::default_net();
  } catch (const Error& error) {
    log_line(fmt::format("Warning: {}", error.what()));
    return "";
  }
}

nlohmann::ordered_json list_installed_nets() {
  const std::string chosen = default_net_if_sound();
  nlohmann::ordered_json list = nlohmann::ordered_json::array();
  for (const net::InstalledNet& net : net::installed_nets()) {
    list.push_back({{"name", net.name},
                    {"file", net.file.string()},
                    {"keeper", net.keeper},
                    {"bytes", net.bytes}});
  }
  return {{"default", chosen.empty() ? nullptr : nlohmann::ordered_json(chosen)},
          {"installed", list}};
}

std::string shown_text(const nlohmann::ordered_json& text) {
  return printable(text.get<std::string>());
}

double megabytes_of(const nlohmann::ordered_json& net) { return net["bytes"].get<double>() / 1e6; }

std::size_t width_of_names(const nlohmann::ordered_json& nets) {
  std::size_t width = std::string_view("On this machine").size();
  for (const auto& net : nets) width = std::max(width, shown_text(net["name"]).size());
  return width;
}

void print_installed_nets(const nlohmann::ordered_json& list) {
  const nlohmann::ordered_json& nets = list["installed"];
  const std::size_t width = width_of_names(nets);
  fmt::print("{:{}} {:>6}  {:10}  {}\n", "On this machine", width, "MB", "From", "Folder");
  fmt::print("{:{}} {:6}  kiai\n", net::kBuiltInNet, width, "");
  for (const auto& net : nets) {
    fmt::print("{:{}} {:6.1f}  {:10}  {}\n", shown_text(net["name"]), width, megabytes_of(net),
               shown_text(net["keeper"]), Path(shown_text(net["file"])).parent_path().string());
  }
  if (!list["default"].is_null()) fmt::print("\nThe default is {}\n", shown_text(list["default"]));
  (void)std::fflush(stdout);  // The server may take a while, or fail.
}

void print_published_nets(const nlohmann::ordered_json& list) {
  std::set<std::string> installed;
  for (const auto& net : list["installed"]) installed.insert(shown_text(net["name"]));
  const nlohmann::ordered_json& nets = list["published"];
  const std::size_t width = width_of_names(nets);
  fmt::print("\n{:{}} {:>6} {:>6} {:>9}\n", "Published", width, "MB", "Elo", "Visits/s");
  for (const auto& net : nets) {
    const std::string name = shown_text(net["name"]);
    fmt::print("{:{}} {:6.1f} {:6} {:>9}{}{}\n", name, width, megabytes_of(net),
               net["elo"].get<int>(), format_count(net["visits_a_second"]),
               net["suggested"] == true ? "  suggested" : "",
               installed.contains(name) ? "  installed" : "");
  }
  fmt::print(
      "\nElo is at equal visits, and the speeds are estimates for this machine.\n"
      "`kiai net get --default` downloads the suggested net and makes it the default.\n\n{}\n",
      download::kNetLicence);
}

class NetListCommand final : public Command {
 public:
  void declare(Options& options) override {
    options.add_flag("local", is_local_, "Show only this machine's nets, and ask no server");
    options.add_flag("json", json_, "Print JSON");
    source_.declare(options);
  }

  void run(const Invocation& /*invocation*/) override {
    nlohmann::ordered_json list = list_installed_nets();
    if (!json_) print_installed_nets(list);
    list["published"] = is_local_ ? nullptr : list_published_nets(source_);
    if (json_) {
      constexpr auto kReplace = nlohmann::ordered_json::error_handler_t::replace;
      fmt::print("{}\n", list.dump(2, ' ', /*ensure_ascii=*/true, kReplace));
    } else if (!list["published"].is_null()) {
      print_published_nets(list);
    }
  }

 private:
  bool is_local_ = false;
  bool json_ = false;
  NetSource source_;
};

}  // namespace

void declare_net_server(Options& options, std::string& server) {
  options.add_text("server", server, "URL", "KataGo's server, or one that answers as it does");
}

void NetSource::declare(Options& options) {
  declare_net_server(options, server);
  options.begin_group("The device whose speed counts");
  backend.declare(options);
}

std::unique_ptr<Command> make_net_list_command() { return std::make_unique<NetListCommand>(); }

}  // namespace kiai::cli
